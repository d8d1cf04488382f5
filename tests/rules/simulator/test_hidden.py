"""Hidden values fit rules with other counters, as an agent's suppositions have."""

from spritewise.frames import Action
from spritewise.rules.simulator import World
from spritewise.rules.simulator.machine.state import FLAGS, HOLDS
from spritewise.rules.vgdl import parse_level
from tests.learning.rules.games import game

SPRITES = ["apple > Resource", "key > Resource", "crate > Passive", "avatar > MovingAvatar"]
KEYS = ["crate avatar > killIfHasMore resource=key limit=1"]


def test_a_counter_keeps_its_meaning_under_rules_with_more_counters():
    world = World(rules := game(SPRITES, KEYS))
    hidden = world.start(parse_level("Ac", rules))
    hidden.sprites[:, -1] = 1
    hidden.sprites[:, FLAGS] |= HOLDS
    other = World(game(SPRITES, ["crate key > killIfHasMore resource=apple limit=1", *KEYS]))
    other.load(world.frame(), hidden)
    other.step(Action.RIGHT)
    assert len(other.frame().sprites) == 1
