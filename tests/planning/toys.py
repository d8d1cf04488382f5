"""Toy games whose best moves are obvious, and a loop that lets a planner play them."""

from dataclasses import dataclass, field
from functools import cache

from spritewise.frames import Action, Budget, Edition, Frame, Outcome, Transition
from spritewise.planning import Planner, Status
from spritewise.rules.model import Level, Rules
from spritewise.rules.simulator import Tracker, World
from spritewise.rules.vgdl import parse_level, parse_rules

REACH_GOAL = "SpriteCounter stype=goal win=True"


def game(sprites: str, contacts: str, endings: str = REACH_GOAL, edition: Edition = Edition.Y2015) -> Rules:
    """Rules from lines split by semicolons. A class is placed by its initial, and walls stop the avatar."""
    classes = [line.strip() for line in sprites.split(";")]
    names = [line.split()[0] for line in classes if not line.startswith("avatar")]
    sections = {
        "SpriteSet": classes,
        "LevelMapping": [f"{name[0]} > {name}" for name in names],
        "InteractionSet": ["avatar wall > stepBack", *contacts.split(";")],
        "TerminationSet": endings.split(";"),
    }
    text = "BasicGame\n"
    for title, lines in sections.items():
        text += f"  {title}\n" + "".join(f"    {line.strip()}\n" for line in lines)
    return parse_rules(text, framework=edition)


def level_of(rules: Rules, board: str) -> Level:
    """From rows that are split by white space, with dots for floor."""
    return parse_level("\n".join(board.split()).replace(".", " "), rules)


def start(rules: Rules, board: str, seed: int = 0) -> World:
    world = World(rules, seed)
    world.start(level_of(rules, board))
    return world


@cache
def shared_planner() -> Planner:
    return Planner(0)


@dataclass
class Game:
    last: Frame
    actions: list[Action] = field(default_factory=list)
    statuses: list[Status] = field(default_factory=list)

    @property
    def won(self) -> bool:
        return self.last.outcome is Outcome.WON


def play(
    rules: Rules,
    board: str,
    *,
    steps: int = 5000,
    moves: int = 300,
    seed: int = 0,
    believed: Rules | None = None,
    patient: bool = True,
    planner: Planner | None = None,
    slips: tuple[int, ...] = (),
) -> Game:
    """Play under ``rules`` while planning under ``believed``. At the ticks of ``slips`` the move is lost."""
    planner = planner or shared_planner()
    planner.set_rules(believed or rules)
    planner.patient = patient
    world = start(rules, board, seed)
    played = Game(world.frame())
    tracker = Tracker(
        World(believed or rules), played.last, level=None if believed else level_of(rules, board)
    )
    while not played.last.over and len(played.actions) < moves:
        before = played.last
        played.actions.append(planner.choose(before, tracker.hidden, Budget(steps=steps)))
        played.statuses.append(planner.status)
        world.step(Action.NIL if before.tick in slips else played.actions[-1])
        played.last = world.frame()
        tracker.follow(Transition(before, played.last))
    return played
