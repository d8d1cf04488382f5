"""Which expected transitions to keep as cases. They guard against bad edits."""

from spritewise.frames.frame import CLASS
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.history import Change
from spritewise.learning.rules.evidence.tallies import Tallies
from spritewise.learning.rules.evidence.timeline import Numbers, members


def sample_topic(tallies: Tallies, change: Change, firsts: Numbers, routine: bool) -> str | None:
    """The first of each sort has one, and a few more. ``firsts`` are the meetings that are new.

    Births go on being sampled, as it is their draws that tell against a false spawner.
    """
    for kind in firsts.nonzero()[0].tolist():
        return f"met {kind, members(int(firsts[kind]))[0]}"
    kept, rows = tallies.kept, (change.died, change.before.rows[change.moved], change.born)
    for sort, topic in enumerate(("died", "moved", "born")):
        for kind in set(rows[sort][:, CLASS].tolist()):
            kept.add(kind, sort)
            count = int(kept.of(kind)[sort,])
            if count <= CONFIG.reviews or (topic == "born" and count.bit_count() == 1):
                return f"{topic} as expected {kind}"
    return f"sample {int(tallies.frames.total(0)) % CONFIG.most_guards}" if routine else None
