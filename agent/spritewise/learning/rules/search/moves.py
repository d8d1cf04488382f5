"""Proposals for a sprite that was not where the rules put it."""

from collections.abc import Iterator

from spritewise.frames import Category
from spritewise.learning.rules.behaviours.motion import has_gaits
from spritewise.learning.rules.behaviours.steering import may_keep_course
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.tallies import label
from spritewise.learning.rules.evidence.timeline import members
from spritewise.learning.rules.search.diagnosis import Clue
from spritewise.learning.rules.search.editor import Editor
from spritewise.learning.rules.theory import tweaks
from spritewise.learning.rules.theory.clauses import Clause, clause, every
from spritewise.learning.rules.theory.theory import Theory, is_straight
from spritewise.learning.rules.theory.words import manoeuvres
from spritewise.rules.model import EDGE
from spritewise.rules.ontology import Direction
from spritewise.rules.ontology.primitives import Drive, How, Op, Step
from spritewise.rules.simulator import Fault
from spritewise.rules.simulator.compiled import RIM

_TURNS = (Op.TURN_BACK, Op.TURN_AT_RANDOM)
_GLANCES = ((How.IN_X, How.IN_X), (How.IN_Y, How.IN_Y), (0, How.IN_X), (0, How.IN_Y))
"""The axis on which a diagonal mover's course is reversed, or 0 for both, and that of the step undone."""


def moves(editor: Editor) -> Iterator[Theory]:
    found = editor.found
    clues = [clue for clue in found.clues if clue.symptom is not Fault.BORN]
    if found.by_avatar and (
        found.facing_wrong or any(editor.is_player(label(clue.kind)) for clue in found.clues)
    ):
        clues.append(found.by_avatar)
    for clue in clues:
        yield from _behaviours(editor, clue)
        if clue.symptom is not Fault.DIED or clue.births:
            for other in editor.partners(clue):
                pairs = editor.pairs(clue.kind, other)
                yield from (theory for pair in pairs for theory in _manoeuvres(editor, clue, *pair))


def _behaviours(editor: Editor, clue: Clue) -> Iterator[Theory]:
    name = label(clue.kind)
    if clue.symptom is Fault.MISPLACED:
        yield editor.theory.tweaked(name, tweaks.MOTION, None)
        yield from (
            editor.theory.tweaked(name, tweaks.MOTION, each)
            for each in editor.model.rivals
            if each.name == name
        )
        # A hunter that is on its target, or has none, stands still at first if it keeps its random courses.
        if editor.traits[name].quarry and may_keep_course(editor.tallies):
            yield editor.theory.tweaked(name, tweaks.COURSE, CONFIG.usual_course)


def _fits(editor: Editor, clue: Clue, each: Clause) -> bool:
    """Whether a manoeuvre could change what a sprite with this clue does."""
    first, second, traits = each.first, each.second, editor.traits[label(clue.kind)]
    faces = (
        is_straight(traits)
        or traits.drive >= Drive.FLY
        or (editor.is_player(first) and editor.found.facing_wrong)
    )
    if each.does(Op.UNDO_ALL):  # What moves by itself bumps into things all the time.
        return not editor.is_propelled(first)
    if second == EDGE and (
        each.does(Op.PUSH, Op.CARRY, Op.PLACE, Op.TELEPORT, Op.FACE, Op.HALT) or each.effects[0].how
    ):
        return False
    if each.does(Op.PUSH, Op.CARRY):
        creatures = traits.category is Category.NPC is editor.traits[second].category
        return editor.moves(second) and not creatures
    if each.does(Op.WRAP):
        return second == EDGE
    if clue.symptom is not Fault.MISPLACED:
        return [step.op for step in each.effects] == [Op.GO_BACK]
    return faces or not each.does(*_TURNS, Op.FACE, Op.HALT) or each.effects[-1] == Step(Op.PLACE)


def _manoeuvres(editor: Editor, clue: Clue, first: str, second: str) -> Iterator[Theory]:
    ways = manoeuvres(editor.model.edition)
    ways = [*ways, *((Step(op), Step(Op.GO_BACK)) for op in _TURNS)]
    if editor.traits[first].gait:
        for way in Direction:  # A turn with a step aside, by one sprite or by its whole formation.
            turn = (Step(Op.GO_BACK), Step(Op.STEP, facing=way.value), Step(Op.TURN_BACK))
            ways += [turn, tuple(every(first, step.op, facing=step.facing) for step in turn)]
    if any(gait.diagonal for gait in editor.traits[first].gait):
        axes = [(How.OUTWARD, How.OUTWARD)] if second == EDGE else _GLANCES
        for turned, undone in axes:
            glance = clause(first, second, [Step(Op.TURN_BACK, how=turned), Step(Op.GO_BACK, how=undone)])
            yield from _placed(editor, glance, editor.theory)
    for each in (clause(first, second, effects) for effects in ways):
        if not _fits(editor, clue, each):
            continue
        if each.does(Op.TELEPORT):
            yield from _teleports(editor, clue, each)
            continue
        yield from _placed(editor, each, editor.theory)
        if each.does(Op.PUSH) and first == second and not editor.is_propelled(first):
            yield from _placed(editor, each.but(repeat=CONFIG.longest_push), editor.theory)
        if each.effects[0].op is Op.FACE and not editor.is_player(second) and not editor.is_propelled(second):
            for direction in Direction:
                pointing = editor.theory.tweaked(second, tweaks.FACING, direction)
                yield pointing if each in pointing.clauses else pointing.adding(each, editor.model)


def _teleports(editor: Editor, clue: Clue, each: Clause) -> Iterator[Theory]:
    """What stands still is a portal, with an exit. In an environment a clause may name the exit."""
    if abs(clue.spots[-2] - clue.spots[0]).sum() <= editor.found.block:
        return
    for kind in members(editor.found.around(clue.spots[1:2], 1) & ~(1 << clue.kind | 1 << RIM)):
        if not editor.moves(each.second):
            yield (portal := editor.theory.tweaked(each.second, tweaks.EXIT, label(kind)))
            yield from _placed(editor, each, portal)
        if has_gaits(editor.tallies) and editor.is_player(each.first) and not editor.moves(label(kind)):
            yield from _placed(editor, each.but(effects=[Step(Op.TELEPORT, kind=label(kind))]), editor.theory)


def _placed(editor: Editor, new: Clause, theory: Theory) -> Iterator[Theory]:
    """In the place of the pair's other manoeuvre, and as a clause of its own."""
    for old in theory.of_pair(new.pair):
        if old.moves and old is not new:
            yield theory.edited(
                old,
                old.but(
                    effects=[*new.effects, *(s for s in old.effects if s.op is Op.SCORE)], repeat=new.repeat
                ),
            )
    if new not in theory.clauses:
        yield theory.adding(new, editor.model)
        if not any(step.how & ~How.DEFLECT for step in new.effects):
            yield theory.inserting(new, len(theory.clauses) if new.stage <= 3 else 0)
