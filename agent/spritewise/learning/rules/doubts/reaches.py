"""What an environment's further actions may do to the cell ahead."""

from collections.abc import Collection, Iterator

from spritewise.frames import Frame
from spritewise.learning.rules.behaviours.actions import still_actions
from spritewise.learning.rules.config import DOUBTS
from spritewise.learning.rules.doubts.evidence import Evidence
from spritewise.learning.rules.doubts.meetings import Trial
from spritewise.learning.rules.evidence.tallies import PLAYER, number
from spritewise.learning.rules.theory.clauses import among, reaching
from spritewise.rules.model import ANYWHERE, Rule
from spritewise.rules.ontology.primitives import Op, Step


def trials(known: Evidence, frame: Frame, possible: Collection[str]) -> Iterator[Trial]:
    """Each action on each thing, and then with and without each stock, until it does something."""
    tallies, things = known.tallies, [name for name in known.things if name in possible]
    yield from _after_losses(known, things)
    for action in still_actions(tallies, frame) if any(frame.facing) else ():
        clauses = (each for each in known.known if each.reach and each.reach.low == action)
        useful = {name for each in clauses if each.second != ANYWHERE for name in each.pair} - known.players
        tried = sum((action,) in tallies.reached.of(number(name)) for name in known.things)
        usual = (len(useful) + DOUBTS.purpose) / (tried + 1)
        for name in (name for name in things if name not in useful):
            guard, kind = reaching(action), number(name)
            chance = usual * (DOUBTS.least if known.model.roles[name] == "wall" else 1)
            if not (times := int(tallies.reached.of(kind).get((action,), 0))):
                yield Trial(Rule(PLAYER, name, (guard,)), chance)
                continue
            for resource in known.model.resources:
                held = tallies.reached_with.of(kind).get((action, number(resource)), 0)
                stock = Step(Op.HOLDS, counter=resource)
                if held == times or (
                    not held and (resource in possible or number(resource) in frame.resources)
                ):
                    stock = stock._replace(high=0) if held else stock._replace(low=1)
                    yield Trial(Rule(PLAYER, name, (guard, stock)), chance * DOUBTS.otherwise)


def _after_losses(known: Evidence, things: Collection[str]) -> Iterator[Trial]:
    """An action that has lost may only have come too early: before some class was gone."""
    going = [name for name in things if known.tallies.deaths.of(number(name))]
    for each in (each for each in known.known if each.reach and known.kills(each)):
        tries = known.timeline.fired(each)
        for name in going:
            if name not in each.pair and known.timeline.count(name)[tries].all():
                gone = Step(Op.COUNTS, among=among(name), high=0)
                yield Trial(Rule(*each.pair, (*each.guards, gone)), DOUBTS.otherwise, 1)
