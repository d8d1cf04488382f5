"""Proposals from a tick's net change: its effects, against each trigger that was present."""

from collections.abc import Iterator
from itertools import combinations, product

from spritewise.frames.frame import CLASS, X, Y
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.tallies import PLAYER, label
from spritewise.learning.rules.evidence.timeline import BORN, DIED, members
from spritewise.learning.rules.search.diagnosis import Clue
from spritewise.learning.rules.search.editor import Editor
from spritewise.learning.rules.search.patterns import analogies
from spritewise.learning.rules.theory.clauses import FIRST, SECOND, among, clause, every
from spritewise.learning.rules.theory.theory import Pair, Theory
from spritewise.rules.model import ANYWHERE
from spritewise.rules.ontology import Direction
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.ontology.primitives import Counter, How, Op, Step, Who
from spritewise.rules.simulator import Fault
from spritewise.rules.simulator.compiled import AVATAR, GAP, MEETINGS, RIM, SCORE, TICK_BITS

_GONE = (Fault.DIED, Fault.UNBORN)


def fates(editor: Editor, kind: int, other: int | None = None) -> list[Step]:
    """What may have become of a sprite of a class, which met ``other`` if that is given. Likeliest first."""
    found, steps = editor.found, list[Step]()
    for clue in found.clues:
        met = other is None or other in editor.partners(clue)
        if clue.kind == kind and clue.symptom in _GONE and met:
            # A sprite that the theory made in the wrong place is no change of class.
            births = _successors(editor, clue)
            steps += [Step(Op.BECOME, kind=label(new)) for new in births if _may_become(editor, kind, new)]
            steps.append(Step(Op.REMOVE))
        elif (
            clue.symptom is Fault.BORN
            and met
            and _may_become(editor, kind, clue.kind)
            and kind in found.died_at(clue)
        ):
            steps.append(Step(Op.BECOME, kind=label(clue.kind)))
    return list(dict.fromkeys(steps))


def _successors(editor: Editor, clue: Clue) -> list[int]:
    """What was born where a sprite went. What has most often come as its class went is first."""
    if len(clue.births) < 2:
        return [*clue.births]
    changes, is_player = editor.timeline.changes, editor.is_player(label(clue.kind))
    born = changes[changes[:, DIED] >> clue.kind & 1 != 0, BORN]
    return sorted(
        clue.births,
        key=lambda new: (editor.is_player(label(new)) != is_player, -int((born >> new & 1).sum())),
    )


def _may_become(editor: Editor, old: int, new: int) -> bool:
    return editor.is_player(label(old)) or not (editor.is_player(label(new)) or old == new)


def far_effects(editor: Editor) -> dict[int, Step]:
    """By class: when all its sprites go at once, that is one effect, and its cause may be anywhere."""
    found, effects = editor.found, {}
    for clue in found.clues:
        if (
            clue.symptom is Fault.DIED
            and clue.kind in found.extinct
            and label(clue.kind) not in editor.model.fired
        ):
            successors = [
                new
                for new in _successors(editor, clue)
                if editor.is_player(label(new)) == (clue.kind == found.form) and new != clue.kind
            ]
            if successors:
                effects[clue.kind] = every(label(clue.kind), Op.BECOME, kind=label(successors[0]))
            elif clue.kind != found.form:
                effects[clue.kind] = every(label(clue.kind), Op.REMOVE)
    return effects


def counter_effects(editor: Editor, who: Who) -> list[Step]:
    """What the avatar gained or lost."""
    return [
        Step(
            Op.ADD,
            who,
            How.TO_CAP * (gap > 0) if counter is Counter.HEALTH else How.IF_ROOM,
            counter=counter,
            amount=gap,
        )
        for counter, gap in editor.found.gaps.items()
    ]


def score_effects(editor: Editor) -> list[Step]:
    return [Step(Op.SCORE, amount=gap)] if (gap := editor.found.score_gap) else []


def _triggers(editor: Editor) -> Iterator[tuple[int, int]]:
    """The pairs that met beside an error. The first of each is the likelier to be acted on."""
    found = editor.found
    for clue in found.clues:
        if clue.symptom in _GONE:
            yield from ((clue.kind, other) for other in editor.partners(clue))
        elif clue.symptom is Fault.BORN:
            there = members(clue.met & ~(1 << RIM))
            yield from (
                (kind, other)
                for kind in found.died_at(clue)
                for other in editor.partners(clue)
                if other != kind
            )
            yield from (pair for pair in combinations(there, 2) if found.meetings.met[pair[0]] >> pair[1] & 1)
            yield from (
                (clue.kind, other) for other in members(int(found.meetings.met[clue.kind]) & clue.near)
            )
            if found.by_avatar and clue.near & (1 << found.form | found.by_avatar.met):
                yield from ((found.form, other) for other in members(found.by_avatar.met))
    if found.by_avatar and (found.gaps or found.score_gap):
        yield from ((found.form, other) for other in editor.partners(found.by_avatar))


def _births(editor: Editor, first: int, second: int, taken: list[Step]) -> Iterator[list[Step]]:
    """For each birth that no fate accounts for, the ways for a pair to have made it."""
    for clue in editor.found.clues:
        new = label(clue.kind)
        near = (clue.near | 1 << clue.kind) >> first & 1 or clue.near >> second & 1
        if (
            clue.symptom is Fault.BORN
            and near
            and not editor.is_player(new)
            and all(s.kind != new for s in taken)
        ):
            ways = [Step(Op.CREATE, who, kind=new) for who in (FIRST, SECOND)[: 1 + (second != RIM)]]
            if editor.has_timers and not (clue.met | 1 << clue.kind) >> first & clue.met >> second & 1:
                ways += [each._replace(facing=way.value) for each in ways for way in Direction]
                ways += [each._replace(how=How.BEHIND) for each in ways[:2]]
            if editor.found.form in (first, second) and editor.found.is_ahead(clue):
                ways.insert(0, Step(Op.CREATE, Who(first != editor.found.form), How.AHEAD, kind=new))
            yield ways


def _bundles(editor: Editor, first: int, second: int, far: dict[int, Step]) -> Iterator[list[Step]]:
    """All that a meeting may have done, at first whole and then in parts."""
    found, score = editor.found, score_effects(editor)
    theirs = (
        [step._replace(who=SECOND) for step in fates(editor, second, first)]
        if second not in (RIM, first)
        else []
    )
    # A replay may have found another way for a mover to go, and to die.
    if not theirs and second != RIM and editor.is_propelled(label(second)) and second in found.bereft:
        theirs = [Step(Op.REMOVE, SECOND)]
    counters = (
        counter_effects(editor, FIRST if first == found.form else SECOND)
        if found.form in (first, second)
        else []
    )
    owns = fates(editor, first, second)[: CONFIG.most_guards]
    for own, other in product([[step] for step in owns] or [[]], [[step] for step in theirs[:2]] or [[]]):
        if own and other and own[0].kind == other[0].kind is not None:
            continue
        many = {clue.kind for clue in found.clues if clue.count > 1}
        distant = [step for kind, step in far.items() if kind not in (first, second) or kind in many]
        births = list(_births(editor, first, second, [*own, *other, *distant]))
        near = [*own, *other, *(ways[0] for ways in births), *counters]
        yield [*near, *score]
        yield near
        if (shares := next((clue.count for clue in found.clues if clue.kind == first), 1)) > 1:
            yield [_shared(step, shares) for step in (*near, *score)]
        if own and own[0].kind and editor.moves(label(first)) and first != found.form:
            yield [Step(Op.GO_BACK), *near, *score]
        if distant:
            local = [step for step in near if step.op is Op.ADD or (first, second)[step.who] not in many]
            yield [*local, *distant, *score]
            yield [*local, *distant]
        yield from (own, [*own, *score], other, counters, [*counters, *score], *([step] for step in counters))
        for ways in births:
            yield from ([*own, way, *score] for way in ways)
            yield from ([way] for way in ways)


def _shared(step: Step, sprites: int) -> Step:
    """A pile of sprites changes a counter, or the score, by the sum of their amounts."""
    return step if step.amount % sprites else step._replace(amount=step.amount // sprites)


def _picked_up(editor: Editor, pair: Pair, effects: list[Step]) -> Iterator[Theory]:
    """Under 2021, what is picked up fills its own counter as far as there is room, and else stays."""
    gains = [step for step in effects if step.op is Op.ADD and step.counter == pair[0] and step.amount > 0]
    if gains and editor.has_timers and Step(Op.REMOVE) in effects:
        filled = [step._replace(how=How.TO_CAP) if step in gains else step for step in effects]
        room = Step(Op.HAS_ROOM, SECOND, counter=pair[0], amount=1)
        yield from editor.adding(clause(*pair, filled, [room]))


def _counted(editor: Editor, pair: Pair, clue: Clue, second: int, effects: list[Step]) -> Iterator[Theory]:
    """The first sprite may have had to meet the second several times."""
    partner = AVATAR if second == editor.found.form else second
    for slot in editor.found.before.rows[clue.row, MEETINGS:GAP].tolist():
        if (
            slot >> TICK_BITS == partner
            and (count := slot & (1 << TICK_BITS) - 1)
            and effects
            and second != RIM
        ):
            new = clause(*pair, effects, period=count + 1)
            for old in editor.theory.of_pair(pair):
                if not old.moves:
                    yield editor.theory.edited(old, old.plus(effects).but(period=new.period))
            yield editor.theory.adding(new, editor.model)


def _bearer(editor: Editor, kind: int) -> Clue | None:
    """A clue for the sprite of a class that died, or on which something was born that the theory lacks."""
    found = editor.found
    for clue in found.clues:
        if clue.symptom is Fault.DIED and clue.kind == kind:
            return clue
        if clue.symptom is Fault.BORN:
            rows = found.before.rows
            for row in (
                (rows[:, CLASS] == kind) & (rows[:, X : Y + 1] == clue.spots[0]).all(axis=1)
            ).nonzero()[0]:
                return Clue(clue.symptom, kind, int(row), clue.met, clue.near, clue.births, clue.spots, 1)
    return None


def meetings(editor: Editor) -> Iterator[Theory]:
    """Edits in which two classes that met in the tick are the cause."""
    found, far = editor.found, far_effects(editor)
    distant = far if editor.has_timers else {kind: step for kind, step in far.items() if step.kind}
    local = list(dict.fromkeys(_triggers(editor)))
    about = [label(clue.kind) for clue in found.clues] + list(editor.model.resources)
    for first, second in local:
        for pair in editor.pairs(first, second):
            yield from analogies(editor.theory, editor.model.roles, pair, about)
        bundles = dict.fromkeys(map(tuple, _bundles(editor, first, second, distant)))
        bearer = _bearer(editor, first) if first != found.form else None
        for pair, effects in product(editor.pairs(first, second), map(list, bundles)):
            yield from editor.having(pair, effects)
            yield from _picked_up(editor, pair, effects)
            if bearer and all(step.who <= SECOND for step in effects):
                yield from _counted(editor, pair, bearer, second, effects)
    score, hurt = score_effects(editor), found.gaps.get(Counter.HEALTH, 0)
    remote = (
        [[*far.values(), *score], *([step] for step in far.values())] if far and editor.has_timers else []
    )
    remote += [
        [step._replace(amount=step.amount // times)]
        for step in score
        for times in (1, 2, 3)
        if step.amount % times == 0
    ]
    if hurt < 0 and editor.has_timers:
        remote.append([Step(Op.ADD, Who.ONE, among=among(PLAYER), counter=Counter.HEALTH, amount=hurt)])
    if found.form in found.extinct and CONVENTIONS[editor.model.edition].marks_wins:
        remote.append([every(PLAYER, Op.REMOVE)])  # Every loss shows so, whatever its cause.
    if score and not found.after.facts[SCORE] and editor.has_timers:
        remote.append([Step(Op.FORFEIT)])
    for (first, second), effects in product(found.pairs_met(), remote):
        for pair in editor.pairs(first, second):
            yield from editor.having(pair, effects)


def states(editor: Editor) -> Iterator[Theory]:
    """Edits in which nothing need meet: a count, a stock or an action is the cause, or nothing at all."""
    if editor.has_timers:
        for name, effects in unprompted(editor):
            bare = clause(name, ANYWHERE, effects)
            for each in (bare, *editor.guarded(bare), *editor.reached(bare)):
                yield from editor.adding(each)
            for old in editor.theory.of_pair(bare.pair):
                if not old.reach:
                    yield editor.theory.edited(old, old.plus(effects))


def unprompted(editor: Editor) -> Iterator[tuple[str, list[Step]]]:
    """Each class with what it may have done by itself."""
    found, score = editor.found, score_effects(editor)
    kinds = {clue.kind for clue in found.clues if clue.symptom in _GONE}
    for clue in (clue for clue in found.clues if clue.symptom is Fault.BORN):
        there = found.around(clue.spots, found.block) & ~(1 << RIM | 1 << clue.kind)
        kinds |= {kind for kind in members(there) if editor.model.roles[label(kind)] not in ("floor", "wall")}
    for kind in sorted(kinds | ({found.form} if found.gaps else set())):
        counters = counter_effects(editor, FIRST) if kind == found.form else []
        for own in [[step] for step in fates(editor, kind)[:2]] or [[]]:
            births = [ways[0] for ways in _births(editor, kind, RIM, own)]
            whole = [*own, *births, *counters]
            for effects in dict.fromkeys(map(tuple, ([*whole, *score], whole, own, counters, births))):
                if any(step.op is not Op.SCORE for step in effects):
                    yield from ((name, list(effects)) for name in editor.names(kind))
