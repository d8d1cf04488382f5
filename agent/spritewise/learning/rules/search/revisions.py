"""Edits of the clauses that were on the scene of a diagnosis, and edits that make a theory shorter."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.tallies import PLAYER, label, number
from spritewise.learning.rules.evidence.timeline import BORN, members
from spritewise.learning.rules.search.editor import Editor
from spritewise.learning.rules.search.timers import rate_of
from spritewise.learning.rules.theory.clauses import EVERY, FIRST, SECOND, Clause, among, clause, is_far
from spritewise.learning.rules.theory.theory import ClassModel, Theory, is_straight
from spritewise.learning.rules.theory.tweaks import CAP
from spritewise.rules.model import TIME, TRIGGERS
from spritewise.rules.ontology import Direction
from spritewise.rules.ontology.primitives import Among, Counter, How, Op, Scope, Step, is_birth, is_removal
from spritewise.rules.simulator import Fault
from spritewise.rules.simulator.compiled import HELD, RIM

_FACINGS = (0, How.KEEP_FACING, How.ALONG, How.AGAINST | How.SWAP)
"""Where what a sprite becomes may have its facing from."""


def revisions(editor: Editor) -> Iterator[Theory]:
    theory = editor.theory
    for old in editor.here:
        yield (rest := theory.without(old))
        yield rest.inserting(old, len(rest.clauses))
        parties = editor.model.parties(old) | {PLAYER}
        if old.stage > 1:
            for other in editor.here:
                if other is not old and other.stage > 1 and editor.model.parties(other) & parties:
                    at = rest.clauses.index(other)
                    yield rest.inserting(old, at + (theory.clauses.index(old) <= at))
        yield from (theory.edited(old, *forms) for forms in _narrowed(editor, old))
        for new in (*_parts(old), *_guarded(editor, old), *_altered(editor, old)):
            yield theory.edited(old, new)
        if old.reach:
            yield from _drawn(editor, old)
    yield from _capped(editor)


def _drawn(editor: Editor, old: Clause) -> Iterator[Theory]:
    """A party becomes any of the classes that the clause's ticks have borne, which then need no others."""
    born = editor.timeline.changes[editor.timeline.fired(old.but(guards=[old.reach])), BORN]
    names = tuple(sorted(map(label, members(int(np.bitwise_or.reduce(born))))))
    for step in filter(is_removal, old.effects) if len(names) > 1 else ():
        if step.who <= SECOND and not editor.is_player(party := old.pair[step.who]):
            others = [
                each
                for each in editor.theory.clauses
                if each is not old and party in each.pair and (each.removes | each.makes) & {*names}
            ]
            drawn = Step(Op.BECOME, step.who, among=Among(Scope.EXACTLY, names))
            yield editor.theory.without(*others).edited(old, old.but(effects=[drawn], guards=[old.reach]))


def _parts(old: Clause) -> Iterator[Clause]:
    """The clause with one thing less. A formation's turn stays whole, as it shows only at the next step."""
    is_whole = any(step.op is Op.TURN_BACK and step.who is EVERY for step in old.effects)
    for field in ("guards",) if is_whole else ("effects", "guards"):
        steps = getattr(old, field)
        yield from (
            old.but(**{field: [each for each in steps if each != step]}) for step in dict.fromkeys(steps)
        )
    if old.counts or old.repeat > 1:
        yield old.but(period=0, repeat=1)


def _narrowed(editor: Editor, old: Clause) -> Iterator[list[Clause]]:
    """A rule of the player's may hold for one form, or for all but the present one; or a form's for all."""
    forms = editor.model.forms
    for side, name in zip(("first", "second"), old.pair, strict=True):
        if name == PLAYER and len(forms) > 1:
            others = [old.but(**{side: form}) for form in forms if form != label(editor.found.form)]
            yield others
            yield from ([each] for each in others)
        elif name in forms:
            yield [old.but(**{side: PLAYER})]


def _guarded(editor: Editor, old: Clause) -> Iterator[Clause]:
    """With a guard that would have kept it from firing, or with another in the place of one that did."""
    found, guards = editor.found, list[Step]()
    yield from editor.guarded(old, holds=False)
    for guard in old.guards:
        bare = old.but(guards=[each for each in old.guards if each != guard])
        yield from (*editor.guarded(bare), *editor.guarded(bare, holds=False))
    for who, name in zip((FIRST, SECOND), old.pair, strict=True):
        if editor.is_player(name):
            for resource in editor.model.resources:
                held, stock = (
                    int(found.before.facts[HELD + number(resource)]),
                    Step(Op.HOLDS, who, counter=resource),
                )
                guards += [stock._replace(low=held + 1), *([stock._replace(high=held - 1)] if held else [])]
    met = found.by_avatar.met if found.by_avatar and editor.is_player(old.first) else 0
    for clue in found.clues:
        met |= (
            clue.met
            if label(clue.kind) == old.first and not (old.moves and editor.is_propelled(old.first))
            else 0
        )
    shelters = [
        name
        for name in map(label, members(met & ~(1 << RIM)))
        if name not in (*old.pair, *editor.model.forms)
    ]
    guards += [Step(Op.TOUCHES, how=How.NOT, among=among(name)) for name in shelters]
    if old.second not in TRIGGERS and editor.moves(old.second) and Step(Op.REMOVE) in old.effects:
        guards.append(Step(Op.FALLEN_ON, amount=0.5 * editor.has_timers))
        if editor.has_timers and editor.moves(old.first):
            guards += [Step(Op.HEAD_ON), Step(Op.HEAD_ON, how=How.NOT), Step(Op.MOVED, how=How.NOT)]
    yield from (old.but(guards=(*old.guards, guard)) for guard in guards)
    yield from by_chance(editor, old)


def by_chance(editor: Editor, old: Clause) -> Iterator[Clause]:
    """The clause with the rate at which it has come true."""
    if not (old.moves or old.has_chance or old.delay) and CONFIG.likely <= (rate := rate_of(editor, old)) < 1:
        made = next((step for step in old.effects if step.op is Op.CREATE), None)
        if made:
            yield old.but(
                effects=[step._replace(prob=rate) if step == made else step for step in old.effects]
            )
        elif editor.has_timers:
            yield old.but(guards=(*old.guards, Step(Op.LUCKY, prob=rate)))


def _altered(editor: Editor, old: Clause) -> Iterator[Clause]:
    found = editor.found
    strange = [label(clue.kind) for clue in found.clues if clue.symptom is Fault.BORN]
    faulty = {label(clue.kind) for clue in found.clues} | (
        {*editor.model.forms} if found.facing_wrong else set()
    )
    if old.second not in TRIGGERS and not (old.moves or old.counts):
        yield old.flipped()
    for step in old.effects:
        others: list[Step] = []
        if step.op is Op.BECOME and step.kind in faulty and step.who <= SECOND:
            faces = (
                editor.is_player(str(step.kind))
                or is_straight(editor.traits[str(step.kind)])
                or found.facing_wrong
            )
            others += [step._replace(how=how) for how in _FACINGS if faces or how & How.AGAINST]
        if step.op is Op.CREATE and step.kind in strange and editor.has_timers:
            places = [(way.value, 0) for way in Direction] + [(0, 0), (0, How.BEHIND)]
            sides = (FIRST, SECOND)[: 1 + (old.second not in TRIGGERS)]
            others += (step._replace(who=who, facing=way, how=how) for who in sides for way, how in places)
        if is_birth(step) or step.op is Op.REMOVE:
            for new in strange:
                if editor.is_player(new) and not (
                    is_removal(step) and editor.is_player(old.subjects(step)[0])
                ):
                    continue
                others.append(
                    step._replace(
                        op=Op.BECOME if is_removal(step) else step.op,
                        kind=new,
                        among=step.among if step.who > SECOND else Among(),
                    )
                )
                if (
                    step.op is Op.BECOME
                    and step.who <= SECOND
                    and editor.has_timers
                    and not editor.is_player(new)
                ):
                    drawn = tuple(sorted({new, *([step.kind] if step.kind else step.among.names)}))
                    others.append(step._replace(kind=None, among=Among(Scope.EXACTLY, drawn)))
        if step.op is Op.ADD and (gap := found.gaps.get(step.counter or "")):
            others += [
                step._replace(amount=step.amount + gap // times) for times in (1, 2) if gap % times == 0
            ]
            if step.amount > 0 and step.counter is not Counter.HEALTH:
                others.append(step._replace(how=step.how ^ (How.TO_CAP | How.IF_ROOM)))
        for other in others:
            yield old.but(
                effects=[
                    other if each == step else each
                    for each in old.effects
                    if other.amount or each != step or step.op is not Op.ADD
                ]
            )
    if found.score_gap:
        for times in (1, 2, 3):
            if found.score_gap % times == 0:
                yield old.plus([Step(Op.SCORE, amount=found.score_gap // times)])


def _capped(editor: Editor) -> Iterator[Theory]:
    """A gain that failed may have met a cap, which may also stop the rest of its clause."""
    for counter in editor.found.gaps:
        most = int(editor.tallies.most_held.total(number(counter))) if isinstance(counter, str) else 0
        caps = (
            [editor.theory.tweaked(counter, CAP, cap) for cap in (most, most + 1, None)]
            if isinstance(counter, str)
            else [editor.theory]
        )
        yield from _offset(editor, counter, most + 1) if isinstance(counter, str) else ()
        for theory in caps:
            yield theory
            for old in editor.here:
                for gain in (step for step in old.effects if step.counter == counter and step.amount > 0):
                    for amount in {1, gain.amount + (counter is Counter.HEALTH)}:
                        room = Step(Op.HAS_ROOM, gain.who, counter=counter, amount=amount)
                        yield theory.edited(old, old.but(guards=(*old.guards, room)))


def _offset(editor: Editor, counter: str, cap: int) -> Iterator[Theory]:
    """A change may be the net of a gain from one class, and of a loss to another on the same spot."""
    met = editor.found.by_avatar.met & ~(1 << RIM) if editor.found.by_avatar else 0
    change = Step(Op.ADD, how=How.IF_ROOM, counter=counter, amount=-1)
    for source, drain in permutations(map(label, members(met)), 2):
        theory = editor.theory.tweaked(counter, CAP, cap)
        for old in (old for old in theory.clauses if {source, drain} & {*old.pair}):
            kept = [step for step in old.effects if step.counter != counter]
            theory = theory.edited(old, old.but(effects=kept))
        theory = theory.adding(clause(PLAYER, source, [change._replace(amount=cap)]), editor.model)
        yield theory.inserting(clause(PLAYER, drain, [change]), len(theory.clauses))


def simplifications(theory: Theory, old: Clause, model: ClassModel) -> Iterator[Theory]:
    yield theory.without(old)
    yield from (theory.edited(old, new) for new in _parts(old))
    if old.second not in TRIGGERS and not (old.moves or old.counts):
        yield theory.edited(old, old.flipped())
    gone = [guard for guard in old.guards if guard.op is Op.COUNTS and guard.high == 0]
    if len(gone) > 1:
        names = sorted({name for guard in gone for name in guard.among.names}, key=number)
        joined = gone[0]._replace(among=among(*names))
        yield theory.edited(old, old.but(guards=[joined if each in gone else each for each in old.guards]))
    if old.guards:  # It may have stood before a block that does the guard's work.
        yield theory.without(old).inserting(old.but(guards=old.guards[1:]), len(theory.clauses))
    for step in old.effects:
        plain = step._replace(how=step.how & (How.TO_CAP | How.IF_ROOM | How.DEFLECT | How.AHEAD))
        plain = Step(Op.GO_BACK) if step.op is Op.UNDO_ALL else plain
        yield theory.edited(old, old.but(effects=[plain if each == step else each for each in old.effects]))
        for who, name in zip((FIRST, SECOND), old.pair, strict=True):
            if step.who is EVERY and is_removal(step) and step.among.names == (name,) and not old.delay:
                local = step._replace(who=who, among=Among())
                yield theory.edited(
                    old, old.but(effects=[local if each == step else each for each in old.effects])
                )
        if is_far(step) and is_removal(step) and not old.delay:  # Its class may have met the same thing.
            rest = old.but(effects=[each for each in old.effects if each != step])
            own = [step._replace(who=FIRST, among=Among())]
            for party in sorted({*old.pair} - {*step.among.names, TIME}):
                yield theory.edited(old, rest).adding(clause(step.among.names[0], party, own), model)
        if (
            step.op is Op.CREATE and step.prob == 1
        ):  # A death and a birth may be one sprite turning into another.
            for kill in (each for each in old.effects if each.op is Op.REMOVE and each.who <= SECOND):
                kept = [each for each in old.effects if each not in (step, kill)]
                yield theory.edited(
                    old, old.but(effects=[*kept, kill._replace(op=Op.BECOME, kind=step.kind)])
                )
    general = old.but(first=model.general(old.first), second=model.general(old.second))
    alike = [
        each
        for each in theory.clauses
        if each is not old and each.effects == old.effects and model.parties(each) == model.parties(old)
    ]
    yield theory.without(*alike).edited(old, general)
    if general is not old:  # What the other forms do may have to come first.
        yield theory.without(old, *alike).inserting(general, len(theory.clauses))
    if not old.moves:
        for other in theory.clauses:
            if other is not old and not other.moves and other.pair in (old.pair, old.pair[::-1]):
                same = other if other.pair == old.pair else other.flipped()
                if (same.delay, same.period) == (old.delay, old.period):
                    yield theory.without(other).edited(old, old.plus(same.effects))
