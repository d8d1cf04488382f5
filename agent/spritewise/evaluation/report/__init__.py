"""The HTML report. It only reads runs."""
