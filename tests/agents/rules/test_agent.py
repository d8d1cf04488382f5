"""The whole agent, on games that it has never been told about."""

from functools import reduce

import pytest

from spritewise.experiments.fidelity.games import played
from spritewise.frames import Action
from spritewise.learning.rules.theory.theory import Theory
from spritewise.play.session import Session
from tests.learning.rules.games import KEYS, learned

STEPS = 1500
DOOR = """BasicGame
  SpriteSet
    key > Immovable
    door > Door
    pit > Immovable
    avatar > MovingAvatar
      empty >
      holding >
  LevelMapping
    k > key
    d > door
    p > pit
    A > empty
  InteractionSet
    avatar wall > stepBack
    avatar pit > killSprite
    key avatar > killSprite
    empty key > transformTo stype=holding
    empty door > stepBack
    door holding > killSprite
  TerminationSet
    SpriteCounter stype=avatar win=False
    SpriteCounter stype=door win=True
"""
DOOR_LEVELS = ["wwwwwww wdA.p.w w....kw wwwwwww", "wwwwwwwww wA.p...kw w..p.pp.w w....pd.w wwwwwwwww"]
TOLL = """BasicGame
  SpriteSet
    coin > Resource limit=9
    gate > Door
    avatar > MovingAvatar
  LevelMapping
    c > coin
    g > gate
  InteractionSet
    avatar wall > stepBack
    coin avatar > collectResource
    coin avatar > killSprite
    gate avatar > killIfOtherHasMore resource=coin limit=3
  TerminationSet
    SpriteCounter stype=gate win=True
"""
TOLL_LEVELS = ["wwwwwwwww wgA.c.c.w w...c..cw wwwwwwwww", "wwwwww wc..cw w.wA.w wc.wgw wwwwww"]
CRATES = """BasicGame
  SpriteSet
    hole > Immovable
    crate > Passive
    avatar > MovingAvatar
  LevelMapping
    h > hole
    c > crate
  InteractionSet
    avatar wall > stepBack
    crate avatar > bounceForward
    crate wall > undoAll
    crate hole > killSprite
  TerminationSet
    SpriteCounter stype=crate win=True
"""
CRATE_LEVELS = [
    "wwwwwww w.....w wA.c.hw w..c..w w.....w wwwwwww",
    "wwwwwww w...h.w w.c...w w..c.Aw w.....w wwwwwww",
]
# Against every convention: the pickup kills and the monster is the prize.
CONTRARY = """BasicGame
  SpriteSet
    gem > Resource
    monster > RandomNPC cooldown=6
    avatar > MovingAvatar
  LevelMapping
    g > gem
    m > monster
  InteractionSet
    avatar wall > stepBack
    monster wall > stepBack
    avatar gem > killSprite
    monster avatar > killSprite
  TerminationSet
    SpriteCounter stype=avatar win=False
    SpriteCounter stype=monster win=True
"""
CONTRARY_LEVELS = ["wwwwwww wA.g..w w....mw wwwwwww", "wwwwwwww wAg...mw w.g.gg.w w.....mw wwwwwwww"]


def session(folder, text, levels, **options):
    (folder / "game.txt").write_text(text)
    for number, level in enumerate(levels):
        (folder / f"game_lvl{number}.txt").write_text("\n".join(level.split()))
    return Session(folder / "game.txt", "rules", engine="builtin", move_steps=STEPS, **options)


@pytest.mark.slow
@pytest.mark.parametrize("exclude", [[], ["all"]], ids=["priors", "no priors"])
@pytest.mark.parametrize(
    ("text", "levels"),
    [(DOOR, DOOR_LEVELS), (TOLL, TOLL_LEVELS), (CRATES, CRATE_LEVELS), (CONTRARY, CONTRARY_LEVELS)],
    ids=["door", "toll", "crates", "contrary"],
)
def test_it_finds_out_how_to_win_and_wins_an_unseen_level(tmp_path, text, levels, exclude):
    with session(tmp_path, text, levels, exclude_sources=exclude) as playing:
        playing.train(300, [0])
        assert playing.play(1, max_frames=150).won


def test_it_wins_a_first_episode_with_no_training(tmp_path):
    with session(tmp_path, TOLL, TOLL_LEVELS) as playing:
        assert playing.play(0, max_frames=200).won


@pytest.mark.slow
def test_it_gives_up_a_training_episode_whose_crate_is_stuck(tmp_path):
    episodes = []
    levels = ["wwwwww w....w wAc..w w....w w...hw wwwwww", "wwwwww w...cw wA...w w....w w...hw wwwwww"]
    with session(tmp_path, CRATES, levels) as playing:
        playing.train(200, [0, 1], on_episode=episodes.append)
    first_win = [episode.won for episode in episodes].index(True)
    assert (1, "stopped") in [(episode.level, episode.verdict) for episode in episodes[first_win:-1]]


def test_a_loaded_model_wins_at_once(tmp_path):
    with session(tmp_path, DOOR, DOOR_LEVELS) as playing:
        playing.train(200, [0])
        playing.save(tmp_path / "model.json")
    with session(tmp_path, DOOR, DOOR_LEVELS) as playing:
        playing.load(tmp_path / "model.json")
        assert playing.play(1, max_frames=30).won


def test_a_seed_and_a_step_budget_repeat_a_run(tmp_path):
    runs = []
    for _ in range(2):
        with session(tmp_path, CONTRARY, CONTRARY_LEVELS, seed=3) as playing:
            runs.append([])
            playing.train(80, [0], on_episode=lambda episode: runs[-1].append(episode.actions))
    assert runs[0] == runs[1]


def test_a_known_win_that_this_level_offers_no_known_way_to_is_looked_for_again(tmp_path):
    text = """BasicGame
  SpriteSet
    prize > Immovable
    gift > Immovable
    crate > Immovable
    avatar > MovingAvatar
  LevelMapping
    g > gift
    c > crate
  InteractionSet
    avatar wall > stepBack
    gift avatar > transformTo stype=prize
    crate avatar > transformTo stype=gift
  TerminationSet
    MultiSpriteCounter stype1=prize limit=1 win=True
"""
    with session(tmp_path, text, ["wwwww wA.gw wwwww", "wwwww wA.cw wwwww"]) as playing:
        playing.train(30, [0])
        assert playing.play(1, max_frames=30).won


def test_it_tries_to_steer_an_avatar_that_never_stops(tmp_path):
    text = """BasicGame
  SpriteSet
    door > Door
    avatar > OngoingAvatar
  LevelMapping
    d > door
  InteractionSet
    avatar wall > killSprite
    door avatar > killSprite
  TerminationSet
    SpriteCounter stype=avatar win=False
    SpriteCounter stype=door win=True
"""
    with session(tmp_path, text, ["wwwwwww wA....w w.....w wd....w wwwwwww"]) as playing:
        watch(playing, [Action.NIL] * 9)
        playing.train(60, [0])
        assert playing.play(0, max_frames=30).won


def test_it_does_not_walk_through_a_known_killer_on_the_way_to_a_dare(tmp_path):
    episodes = []
    with session(tmp_path, DOOR, ["wwwwwww wdA.pkw w.....w wwwwwww"]) as playing:
        playing.train(200, [0], on_episode=episodes.append)
    # One death for each of the two forms is all that there is to learn from the pit.
    assert 0 < sum(episode.finished and not episode.won for episode in episodes) <= 2


def test_it_glances_at_every_training_level_before_settling_on_one(tmp_path):
    episodes = []
    with session(tmp_path, DOOR, ["wwwwwwwwww wA......kw w.......dw wwwwwwwwww"] * 3) as playing:
        playing.train(120, on_episode=episodes.append)
    assert [(episode.level, len(episode.frames) - 1) for episode in episodes[:2]] == [(0, 3), (1, 3)]
    assert episodes[2].level == 2
    assert len(episodes[2].frames) > 4


def test_it_watches_a_new_class_before_walking_into_its_path(tmp_path):
    text = DOOR.replace("pit > Immovable", "pit > Missile orientation=UP speed=0.1")
    with session(tmp_path, text, ["wwwwwww wdkAp.w w.....w wwwwwww"], exclude_sources=["all"]) as playing:
        assert playing.play(0, max_frames=60).won


def test_other_games_make_it_try_the_door_before_what_may_kill(tmp_path):
    text = DOOR.replace("empty door > stepBack", "door empty > killSprite")
    level, won = "wwwwwwwwww wppA....dw wppp.....w wwwwwwwwww", []
    for exclude in ([], ["all"]):
        with session(tmp_path, text, [level], exclude_sources=exclude) as playing:
            won.append(playing.play(0, max_frames=30).won)
    assert won == [True, False]


def test_a_trial_that_only_the_rules_can_bring_about_is_soon_dropped(tmp_path):
    # The gem lies under a crate that cannot move, so the avatar's overlap with it is always undone.
    text = CRATES.replace("hole > Immovable", "hole > Immovable\n    gem > Immovable")
    text = text.replace("c > crate", "c > crate\n    g > gem crate")
    episodes = []
    with session(tmp_path, text, ["wwww wAgw wwww"]) as playing:
        playing.train(200, [0], on_episode=episodes.append)
    assert len(episodes[0].frames) < 100


def test_it_tries_a_lock_with_all_that_a_poorer_level_has(tmp_path):
    levels = ["wwwwwwwwww wgAcc.cccw wwwwwwwwww", "wwwwwww wAcccgw w.....w wwwwwww"]
    text = TOLL.replace("limit=3\n", "limit=3\n    avatar gate > stepBack\n")
    with session(tmp_path, text, levels) as playing:
        for moves in ("rll", "r" * 6 + "l" * 7):
            watch(playing, [KEYS[key] for key in moves])
        # One coin failed and five sufficed, so five fits as well as any number between.
        scheduler = playing.learner._scheduler
        lock = next(each for each in scheduler.theory.clauses if each.guards)
        scheduler.theory = scheduler.theory.edited(lock, lock.but(guards=[lock.guards[0]._replace(low=5)]))
        assert playing.play(1, max_frames=8).won


def watch(playing, actions):
    frames = played(playing.engine, playing.engine.start(playing.game, 0, 0), actions)
    learned([frames], playing.learner)


def test_it_finds_out_that_two_shots_can_fly_at_once(tmp_path):
    text = TOLL.replace(
        "avatar > MovingAvatar", "dart > Missile speed=0.2\n    avatar > ShootAvatar stype=dart"
    )
    with session(tmp_path, text, ["wwwwwwwww wA.....gw wwwwwwwww"]) as playing:
        playing.train(8, [0])
        avatar, *_, dart, _ = playing.learner.rules.classes[1:]
    assert avatar.stype == dart.name
    assert not dart.singleton


def test_it_keeps_away_from_what_kills_by_no_rule_that_it_can_find(tmp_path):
    with session(tmp_path, DOOR, ["wwwwwww wdAp.kw w.....w wwwwwww"]) as playing:
        playing.train(150, [0])
        learner = playing.learner
        scheduler, pit = learner._scheduler, "c4"
        scheduler.theory = reduce(
            Theory.without, [c for c in scheduler.theory.clauses if pit in c.pair], scheduler.theory
        )
        learner.frozen = True
        assert not playing.play(0, max_frames=30).won
        learner.tallies.kills_unforeseen.add(4, amount=4)
        assert playing.play(0, max_frames=30).won
