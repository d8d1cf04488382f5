"""What the endings ask for and forbid, and which movers bring a loss nearer."""

from spritewise.frames.frame import LAST_TICK
from spritewise.planning.heuristic.abilities import Abilities
from spritewise.planning.heuristic.consequences import Consequence, Mechanics, members, union
from spritewise.planning.heuristic.tables import Tables
from spritewise.rules.ontology.primitives import Drive, Test, Trigger, Verdict
from spritewise.rules.simulator.compiled import Machine


class Objectives:
    def __init__(self, game: Mechanics, abilities: Abilities, machine: Machine) -> None:
        self._game, self._abilities = game, abilities
        endings = machine["endings"][["classes", "test", "limit", "outcome"]][: machine["n_endings"]].tolist()
        census = machine["census"].tolist()
        self.last_tick, self.survival_wins = LAST_TICK, False
        self.wanted = self._unwanted = self._protected = self._forbidden = 0
        self._by_score = any(verdict == Verdict.BY_SCORE for *_, verdict in endings)
        fatal_births = fatal_losses = 0
        for classes, test, limit, verdict in reversed(endings):
            count = sum(census[kind] for kind in members(classes))
            grows = test in (Test.AT_LEAST, Test.MORE_THAN) or (test == Test.EXACTLY and count < limit)
            if test == Test.TIMEOUT:
                if limit <= self.last_tick and verdict != Verdict.VETO:
                    self.last_tick, self.survival_wins = limit, verdict != Verdict.LOST
            elif verdict != Verdict.LOST:
                self.wanted |= classes
                self._unwanted |= classes * (not grows)
            elif not classes & game.forms:
                self._forbidden |= classes * grows
                self._protected |= classes * (not grows)
                last = abs(limit - count) == 1
                fatal_births |= classes * (grows and last)
                fatal_losses |= classes * (not grows and last and not self._is_renewed(classes))
        self.decisive = 0
        """The classes of which one more wins, even as the avatar dies."""
        for classes, test, limit, verdict in endings[:1]:
            last = limit - sum(census[kind] for kind in members(classes)) == 1
            self.decisive = classes * (last and verdict == Verdict.WON and test in (Test.EXACTLY, Test.AT_LEAST))
        self.losing = {
            rule.label
            for rule in game.rules
            if rule.is_certain
            if (rule.creates & fatal_births or rule.removes & fatal_losses) & ~self.wanted
        }
        """The labels of the rules that lose the game at once."""

    def write(self, tables: Tables, prey: list[int]) -> None:
        game, abilities = self._game, self._abilities
        victims, escapers, protected, forbidden = [0] * len(game.traits), 0, 0, 0
        free = abilities.moving & ~abilities.controlled
        for rule in filter(self._is_harmful, game.rules):
            lost = rule.removes & self._protected
            if rule.is_local and lost:
                pairs = [(rule.other, lost)]
            else:
                pairs = [(rule.other, rule.subject), (rule.subject, rule.other)]
            for movers, reached in pairs:
                for kind in members(movers & free & ~self._protected):
                    victims[kind] |= reached
                    escapers |= (rule.trigger == Trigger.EDGE) << kind
            if (rule.subject | rule.other) & free:
                protected, forbidden = self._protected, self._forbidden
        threats = escapers | sum(1 << kind for kind, reached in enumerate(victims) if reached)
        tables["victims"][: len(victims)] = victims
        tables["threats"], tables["escapers"], tables["enemies"] = threats, escapers, self._enemies(threats)
        self._write_endurance(tables, threats)
        tables["protected"], tables["forbidden"] = protected & ~self._unwanted, forbidden & ~self.wanted
        tables["defences"] = ~threats & sum(
            1 << kind
            for kind, t in game.kinds
            if t.drive < Drive.WALK and union(prey[child] for child in members(t.offspring)) & threats
        )
        tables["homing"] = self._homing() & ~threats
        tables["survival_wins"], tables["by_score"] = self.survival_wins, self._by_score

    def _write_endurance(self, tables: Tables, threats: int) -> None:
        tables["endurance"][:] = 0
        for rule in self._game.contacts:
            count = (
                rule.need(rule.removes) if rule.is_local and rule.other & self._abilities.controlled else None
            )
            if count and count.low > 1:
                for kind in members(rule.removes & self._foes(threats)):
                    assert count
                    tables["endurance"][kind], tables["wear"][kind] = count.low, count.counter
                    tables["enemies"] |= 1 << kind

    def _homing(self) -> int:
        """The chasers that bring a win nearer by reaching what they chase."""
        game = self._game
        useful = [
            rule
            for rule in game.contacts
            if rule.removes & self._unwanted or rule.creates & self.wanted & ~self._unwanted
        ]
        return union(
            1 << kind
            for kind, t in game.kinds
            if t.drive == Drive.CHASE
            for rule in useful
            for chaser, target in ((rule.subject, rule.other), (rule.other, rule.subject))
            if chaser >> kind & 1 and target & t.targets & ~game.forms
        )

    def _is_renewed(self, classes: int) -> bool:
        game = self._game
        return any(rule.creates & classes for rule in game.rules) or any(
            t.offspring & classes for _, t in game.kinds
        )

    def _is_harmful(self, rule: Consequence) -> bool:
        """Whether it nears a losing count, or harms the avatar from afar."""
        return bool(
            rule.creates & self._forbidden & ~rule.removes
            or (rule.removes & self._protected and not rule.creates & self._protected)
            or (rule.kills and not rule.is_local and rule.affected & self._game.forms)
        )

    def _enemies(self, threats: int) -> int:
        return self._foes(threats) & sum(1 << kind for kind, t in self._game.kinds if t.peak_health > 0)

    def _foes(self, threats: int) -> int:
        """The classes that are worth wounding: all but the protected ones."""
        return (~self._protected | threats | self._unwanted) & ~self._abilities.controlled
