"""A chart laid out again for a narrow screen, where a wide one would shrink its text past reading."""

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

_WIDTH = 4.6
"""Inches. On a screen of 480 pixels, text then has about its own size."""
_LONGEST_PAIRED = 20
"""The longest names that fit in a legend of two columns."""
_LEGEND_ROW = 0.2


def narrowed(figure: Figure) -> Figure:
    """Changes the figure itself."""
    figure.set_figwidth(_WIDTH)
    for axes in figure.axes:
        low, high = axes.get_xlim()
        if axes.get_xscale() == "log" and high > 100 * low:
            axes.xaxis.set_major_locator(LogLocator(numticks=20))
    for legend in list(figure.legends):
        names = [text.get_text() for text in legend.get_texts()]
        columns = 1 if max(map(len, names)) > _LONGEST_PAIRED else 2
        handles = [handle for handle in legend.legend_handles if handle]
        legend.remove()
        stacked = figure.legend(
            handles, [" "] * len(names), loc="outside upper left", ncols=columns, frameon=False, fontsize=9
        )
        for text, name in zip(stacked.get_texts(), names, strict=True):
            text.set(text=name, parse_math=False)
        figure.set_figheight(figure.get_figheight() + _LEGEND_ROW * (len(names) // columns))
    return figure
