"""One contract on every word, in each edition that has it. A word with no small game fails all of it."""

import json
import re
from functools import cache
from random import Random

import pytest

from spritewise.engines.builtin import BuiltinEngine
from spritewise.engines.gvgai import GvgaiEngine
from spritewise.errors import SpritewiseError
from spritewise.experiments.fidelity.comparison import Agreement
from spritewise.experiments.fidelity.games import at_random, played
from spritewise.experiments.learning.accuracy import mark_true_rules
from spritewise.experiments.strength.claims import claims_chance, false_timers
from spritewise.frames import EDITIONS, Edition, Transition
from spritewise.learning.rules.learner import RuleLearner
from spritewise.learning.rules.output.sentences import Phrases
from spritewise.learning.rules.output.storage import dump_learned, read_learned
from spritewise.learning.rules.theory.theory import Theory
from spritewise.learning.rules.theory.words import clauses_of
from spritewise.rules.model import Contact
from spritewise.rules.ontology import Avatar, Behaviour, Effect, Termination
from spritewise.rules.simulator import Tracker, World
from spritewise.rules.vgdl import parse_level, parse_rules, stock_texts, write_rules
from tests.learning.rules.games import episode, examined, learned
from tests.planning.toys import play
from tests.rules.ontology.examples import EXAMPLES, walled
from tests.rules.ontology.unlearned import UNLEARNED
from tests.rules.ontology.unseen_boards import UNSEEN_BOARDS
from tests.rules.simulator.boards import Sketch

WORDS = [*Effect, *Behaviour, *Avatar, *Termination]
PLAYED = [
    (word, edition)
    for word in WORDS
    for edition in EDITIONS
    if word.spec.lower and word.spec.since <= edition
]
JAR = {Edition.Y2015: pytest.mark.gvgai, Edition.Y2021: pytest.mark.gvgai2021}
MOST_ERRORS = 1.25
"""A model's wrong predictions in a game of chance, for each of the true rules'. Both come from samples."""


def every_word(marks=lambda word, edition: ()):
    cases = sorted(PLAYED, key=lambda case: case[1])
    return pytest.mark.parametrize(
        ("word", "edition"),
        [pytest.param(*case, id=f"{case[0].value}-{case[1]}", marks=marks(*case)) for case in cases],
    )


@cache
def rules_of(word, edition):
    return parse_rules(EXAMPLES[word].sketch.text, framework=edition)


@cache
def planned(word, edition, board):
    return play(rules_of(word, edition), board, steps=2000, moves=61)


def episodes(word, edition, boards, seeds):
    """On each board the planner's play, and some at random: with a key at every tick, and with pauses."""
    rules = rules_of(word, edition)
    for board in boards:
        yield episode(
            rules, board, "".join(".uldrx"[action] for action in planned(word, edition, board).actions)
        )
        for seed in seeds:
            yield episode(
                rules, board, 25 if seed % 3 else "".join(Random(seed).choices(".uldrx", k=25)), seed
            )


@cache
def model_of(word, edition):
    """The stored model of its small game, and the rules that the learner had then."""
    learner = learned(episodes(word, edition, EXAMPLES[word].boards, range(1, 13)))
    return json.loads(json.dumps(learner.dump())), learner.rules


def restored(stored):
    learner = RuleLearner()
    learner.restore(stored)
    return learner


@pytest.fixture(scope="module")
def jar():
    with GvgaiEngine() as engine:
        yield engine


@every_word()
def test_it_is_parsed_and_written_back(word, edition):
    rules = rules_of(word, edition)
    used = [kind.behaviour for kind in rules.classes] + [rule.effect for rule in rules.contacts]
    assert word in [*used, *(ending.kind for ending in rules.endings)]
    assert parse_rules(write_rules(rules), framework=edition) == rules


@pytest.mark.slow
@every_word(lambda word, edition: JAR[edition])
def test_it_is_simulated_as_the_jar_plays_it(word, edition, jar, tmp_path):
    example, rules, agreement = EXAMPLES[word], rules_of(word, edition), Agreement()
    game, level = (
        example.sketch.save(tmp_path, example.board, edition),
        parse_level(example.board.replace(" ", "\n"), rules),
    )
    plays = [played(jar, jar.start(game, 0, 1), planned(word, edition, example.board).actions)]
    for frames in plays + [at_random(jar, game, 0, seed, 30) for seed in (2, 3)]:
        agreement.add(World(rules), level, frames, word.value)
    assert agreement.mismatches == []


@every_word()
def test_the_planner_wins_with_it(word, edition):
    assert planned(word, edition, EXAMPLES[word].board).won


def with_each_option(word, edition):
    """A rule of the word with only what it needs, and then with each other parameter in turn."""
    takes = {
        key: taken for key, taken in word.spec.takes.items() if taken.since <= edition and not taken.cosmetic
    }

    def unusual(key):
        taken = takes[key]
        if taken.names_classes or key == "ftype":
            return "killSprite" if key == "ftype" else "c0"
        return {bool: not taken.default, float: 0.5, int: 3}[type(taken.default)]

    needed = {key: unusual(key) for key, taken in takes.items() if edition in taken.needed_in}
    extras = [{key: unusual(key)} for key in takes if key not in needed]
    return [Contact.of("c0", "c0", word, needed | extra) for extra in ({}, *extras)]


def clauses_with_each_option(word, edition):
    found = (each for rule in with_each_option(word, edition) for each in clauses_of(rule, edition))
    return tuple(dict.fromkeys(found))


@every_word()
def test_it_is_explained(word, edition):
    phrases, rules = Phrases(edition), rules_of(word, edition)
    if isinstance(word, Effect):
        said = list(map(phrases.of_clause, clauses_with_each_option(word, edition)))
    elif isinstance(word, Termination):
        said = [phrases.of_ending(ending) for ending in rules.endings if ending.kind is word]
    else:
        said = [phrases.of_behaviour(kind) for kind in rules.classes if kind.behaviour is word]
    assert said and all(sentence and not re.search(r"[][{}]|None|  ", sentence) for sentence in said)
    for kind in (kind for kind in rules.classes if kind.behaviour is word):
        traits = kind.traits(edition)
        told = [deed for _, deed in phrases.of_traits(kind)] + said * bool(traits.speed or traits.actions)
        assert all(re.search(rf"\b{child}\b", " ".join(told)) for child in traits.brood)


@pytest.mark.slow
@every_word()
def test_it_is_stored(word, edition):
    """A model keeps its contacts. Behaviours and endings follow from the evidence that it keeps."""
    stored, rules = model_of(word, edition)
    assert restored(stored).rules == rules
    if isinstance(word, Effect):
        model = read_learned(stored)
        model.theory = Theory(clauses_with_each_option(word, edition))
        assert read_learned(json.loads(json.dumps(dump_learned(model)))).theory == model.theory


def expected_failure(word, edition):
    reason = UNLEARNED.get((word, edition)) or UNLEARNED.get(word)
    return pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True) if reason else ()


def imagined(learner, frames):
    """The frames that the learner's own rules give for an episode's moves."""
    learner.begin(frames[0])
    model, result = learner.forward_model(), [frames[0]]
    for frame in frames[1:]:
        model.step(frame.last_action)
        result.append(model.frame)
        if model.over:
            break
    return result


def impossible_tick(rules, frames):
    """The first tick that no draw of chance lets the rules produce, with its score and outcome."""
    tracker = Tracker(World(rules), frames[0], patience=1000)
    for transition in map(Transition, frames, frames[1:]):
        if not tracker.follow(transition).possible:
            return transition.before.tick
    return None


@pytest.mark.slow
@every_word(expected_failure)
def test_it_is_learned(word, edition):
    """On an unseen board, the learned rules allow what the game does, and the game allows what they do."""
    true, learner = rules_of(word, edition), restored(model_of(word, edition)[0])
    assert claims_chance(true) or not claims_chance(learner.rules)
    assert false_timers(learner.rules, true) == []
    unseen = list(episodes(word, edition, walled(UNSEEN_BOARDS[word]), range(20, 26)))
    score, surprises = examined(learner, unseen)
    assert surprises == 0
    if claims_chance(true):  # Chance allows nearly anything, so the odds must be right too.
        ceiling = mark_true_rules(true, unseen)[0]["all_accuracy"]
        assert 1 - score.all_accuracy <= MOST_ERRORS * (1 - ceiling)
    learner.frozen = True
    assert {impossible_tick(true, imagined(learner, frames)) for frames in unseen} == {None}


@pytest.mark.parametrize("word", [word for word in WORDS if not word.spec.lower], ids=lambda word: word.value)
def test_continuous_physics_is_refused_by_name_and_left_to_the_framework(word, tmp_path):
    call = word.value + " stype=x" * ("stype" in word.spec.takes)
    line = {
        Effect: ("", f"x avatar > {call}"),
        Behaviour: (f"y > {call}", ""),
        Avatar: (f"avatar > {call}", ""),
    }
    game = Sketch(f"x > Immovable; {line[type(word)][0]}", line[type(word)][1]).save(
        tmp_path, "Ax", Edition.Y2021
    )
    with pytest.raises(SpritewiseError, match=f"continuous physics .'{word.value}'"):
        BuiltinEngine().start(game, 0, 0)
    assert word.value in stock_texts(game.path, game.levels[0], game.framework)[0]
