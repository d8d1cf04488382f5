"""Makes a new game of an old one: another pace, one more rule, and mirrored levels."""

import random
from dataclasses import replace
from itertools import cycle

from spritewise.engines.base import Game
from spritewise.experiments.drawing import WordDrawer
from spritewise.rules.ontology import Effect
from spritewise.rules.vgdl import read_level, read_rules, write_level, write_rules


class Mutation:
    """As a ``Composition``. Its levels are the parent's in turn."""

    def __init__(self, dice: random.Random, parent: Game) -> None:
        self.mechanisms = [parent.name]
        self._dice, self._rules = dice, read_rules(parent.path, parent.framework)
        rules = self._rules
        self._levels = cycle([read_level(path, rules) for _, path in sorted(parent.levels.items())])
        classes = list(rules.classes)
        movers = [at for at, each in enumerate(classes) if each.traits(rules.framework).speed]
        for at in dice.sample(movers, min(len(movers), 2)):
            if not classes[at].traits(rules.framework).actions:
                classes[at] = replace(classes[at], cooldown=(classes[at].cooldown or 1) + dice.randint(1, 2))
        names = [each.name for each in classes if each.behaviour]
        effect = WordDrawer(dice, rules.framework, dice.sample(names, len(names))).call(Effect)
        text = write_rules(replace(rules, classes=tuple(classes)))
        head, title, rest = text.partition("InteractionSet\n")
        indent = rest[: len(rest) - len(rest.lstrip())]
        self.text = f"{head}{title}{indent}{' '.join(dice.sample(names, 2))} > {effect}\n{rest}"

    def level(self) -> str:
        level = next(self._levels)
        if self._dice.random() < 0.5:
            mirrored = ((kind, level.columns - 1 - column, row) for kind, column, row in level.sprites)
            level = replace(level, sprites=tuple(mirrored))
        return write_level(level, self._rules)
