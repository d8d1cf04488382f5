"""The tuned numbers of the rule learner, each with its reason."""

from typing import NamedTuple

from spritewise.rules.simulator import ErrorCosts


class LearnerConfig(NamedTuple):
    # Work within a move. A comparison is of one sprite with another, in numpy or compiled code.
    most_movers: int = 200  # Tallies compare movers in pairs, and a sample of each class tells as much.
    meeting_comparisons: int = 200_000  # For new overlaps: about a millisecond.
    birth_comparisons: int = 10_000  # For births studied one by one, each of which takes several passes.
    aim_comparisons: int = 30_000  # The same for the steps whose aim is studied.
    fewest_compared: int = 2  # Sprites of each of those three sorts, however crowded the frame.
    most_aims: int = 12  # In one tick: each is held against every possible target.
    births_studied: int = 12  # In one tick, with no known maker on the spot
    deepest_pile: int = 16  # Breeding movers on one spot, in a case: a replay's work is cubic in it.
    prediction_samples: int = 24  # Enough to tell the commonest of four fates.
    predicted_sprites: int = 6000  # Live sprites times samples: about a millisecond.
    piece_seconds: float = 0.001  # One piece of the search takes less in a small level.
    piece_seconds_a_sprite: float = 2e-6  # Making a case of a crowded frame is the longest piece.
    steps_per_replay: int = 8  # Of ``Budget.steps``: loading and comparing outweigh the step.
    refresh_every: int = 40  # Frames. Rates drift with no surprise to prompt a refresh.
    vain_refreshes: int = 12  # Each so many that change nothing widen the gap by a surprise.
    longest_refresh_gap: int = 6  # So that a late change is still noticed soon.

    # Memory.
    sample_every: int = 37  # Frames. A prime, so that it falls in with no cooldown.
    sample_topics: int = 3  # Routine samples get only so many topics' share of the cases.
    kept_per_class: int = 2  # Expected moves, and deaths: one could be a fluke.
    longest_history: int = 14  # Frames. It reaches the last step of a slow sprite.
    most_cases: int = 300  # An edit is judged on all of them.
    most_alike: int = 4  # Cases of one topic: more would outvote the rare topics.
    failing_share: int = 8  # When full, one case in so many may stay unexplained.
    scenery: int = 40  # A more numerous class is cropped to what is near something active.
    remembered_rows: int = 600_000  # Of past frames, for review: about 30 MB.
    most_codes: int = 20_000  # Compiled clauses: a few megabytes.
    most_waiting: int = 200  # Surprises. Older ones come up again in review.
    most_topics: int = 5000  # Whose failures are counted. The rarer half is then forgotten.
    most_states: int = 3000  # Censuses that games went on from. One that refutes is always kept.
    most_hidden: int = 400  # Hidden sprites kept for a level. More would be a floor.
    most_finals: int = 200  # Distinct endings. Deaths, which need no explaining, go first.

    # Motion. Likelihoods and penalties are in nats, against a random walk.
    most_targets: int = 40  # Nothing chases a class as numerous as the walls.
    well_aimed: int = 200  # Steps, after which a class's steering is seldom in doubt.
    aim_every: int = 7  # Ticks between looks after that. A prime, as above.
    aims_per_class: int = 3  # In one tick, so that every class has a turn.
    # Random steps seen in a chase and a flight, in rough ones, and in a true and a rough search for a path.
    slips: tuple[float, ...] = (0.02, 0.02, 0.5, 0.5, 0.02, 0.5)
    largest_maze: int = 2000  # Cells. Mapping the ways to one target then takes a millisecond.
    path_penalty: float = 1.0  # In the open, a plain chase fits as well.
    epsilon: float = 0.25  # Below the share seen, as an aimed step is blocked more than a random one.
    stray_slips: int = 2  # Steps away from its target that contacts may have forced on a chaser,
    slip_share: float = 0.03  # and the share of such steps that it may have besides.
    keeps_straight: float = 0.99  # A straight mover goes on if it can.
    leaves_straight: float = 0.03  # A contact may still turn it.
    long_gap: int = 120  # Ticks. One such standstill is more likely a blockage than a cooldown.
    nearly_all: float = 0.9  # Of gaps, or of first steps: contacts disturb the rest.
    steps_per_push: float = 0.5  # Some pushes are missed, and look like steps.
    spawner_credit: int = 4  # An NPC that spawns goes straight.
    barren_step_penalty: float = 0.03  # A straight NPC spawns, so each step without tells against it.
    birth_penalty: int = 2  # What steers never spawns.
    player_penalty: float = 0.5  # The player is the usual target,
    form_penalty: float = 1.5  # one form of it a rarer one,
    target_penalty: float = 2.5  # and any other class the rarest.
    rough_penalty: float = 1.5  # A rough chase fits more, so it must fit better.
    longest_course: int = 24  # Ticks for which a wanderer may keep a direction. Each length is tallied.
    course_penalty: float = 2.5  # There are that many lengths to choose from.
    usual_course: int = 4  # For a hunter, whose courses show too seldom to be measured.
    sure_sightings: int = 4  # Courses' worth of steps towards a target ahead, with no turn away from it.
    range_step: int = 10  # Pixels. Authors give a hunter's range in tens,
    range_penalty: float = 4.0  # and some range fits any walk.
    sure_strides: int = 3  # Steps of a length, for it to be a speed and not a contact's doing.
    lost_course: int = 25  # A length that fits so much worse than chance is tallied no more.

    # Births, deaths and controls.
    long_life: int = 200  # Ticks. One death so late is more likely an overlooked contact.
    death_by_avatar: float = 0.34  # Beside the avatar, it takes three deaths to show a lifetime.
    lingering: int = 30  # Ticks for which a child near its maker is no visitor.
    births_scrutinised: int = 60  # For a contact as their cause, until a maker is trusted.
    portal_credit: float = 1.5  # Spawners are usually shown as portals.
    spreaders_studied: int = 4  # In one tick.
    least_spreading: float = 0.12  # Of free sides. A bystander's share falls with every try.
    backdrop: float = 0.2  # The share of a level's cells past which a still class is taken for ground.
    most_arrival_spots: int = 200  # For each class, which bounds memory.
    arriving_share: float = 0.3  # Of a class's births. Some are made by contacts, or missed in a crowd.
    rarest_spawning: float = 0.003  # Births a tick. Rarer ones may be an overlooked contact,
    sure_births: int = 3  # unless there are so many. As many show a period.
    least_birth_share: float = 0.02  # A maker of less was only standing by.
    largest_brood: int = 8  # Classes. The simulator lists at most ten.
    sibling_share: float = 0.3  # Of a maker's commonest child, for another to be of its brood too.
    least_calm_births: float = 0.1  # For each provoked one: busy spawners are often visited.
    certain_rate: float = 0.85  # A certain spawner is seen to miss some births.
    precise_births: int = 30  # Fewer give a rate to one digit only.
    paid_share: float = 0.6  # Of shots, for a price to be ammunition: pickups hide some.
    few: int = 4  # More of a still class make terrain, not items.
    walled: float = 0.25  # The share of the rim that makes a class the wall.

    # The search for contacts. Costs are in nats.
    # Mending any one error pays for a rule. Those of one class tend to share a cause, so crowds cost less.
    error_costs: ErrorCosts = ErrorCosts(30, 12, 10, 6, 10, 6, 7, crowding=0.7)
    most_clues: int = 6  # Of one case at a time. The rest show once these are mended.
    most_spots: int = 8  # Where a cause is looked for at a time, likewise.
    longest_push: int = 8  # Each copy of a push rule moves one more sprite of a row.
    most_contact_rate: float = 0.5  # More frequent births are tried as certain.
    least_contact_rate: float = 0.005  # A rule that fires more seldom would excuse any stray birth.
    most_hits: int = 30  # That a sprite may take before it is thought to be proof against shots.
    longest_delay: int = 300  # Ticks. Some meeting lies behind any later change.
    largest_guard: int = 2  # A guard's stock is a flag, not a hoard.
    expansions: int = 9  # In one repair: enough for a rule and its exceptions.
    finalists: int = 30  # Edits that are judged on all cases, which is the costly part.
    favourites: int = 3  # Finalists kept whatever they break. The others must beat them.
    hope: float = 0.7  # The share of an edit's harm that further edits are expected to undo.
    rebuild_steps: int = 10  # Repairs after a scene's rules are dropped: about one for each.
    tweak_cost: float = 0.7  # An exit, a cap or a facing is less of a claim than a rule.
    least_form_cost: float = 0.2  # Priors speak of the player, so they make no form's rule free.
    form_change_credit: float = 0.1  # A change of form is usually from one form.
    form_cost: float = 0.4  # Other rules usually hold for all.
    contact_cost: float = 0.01  # So that a needless copy goes.
    option_cost: float = 0.6  # Most rules leave a word's options alone.
    chance_cost: int = 3  # A repair counts no draws, so chance must cost more than certainty.
    clock_cost: int = 20  # Some clock fits any one tick, so it must explain two.
    delay_cost: float = 15.5  # Likewise for an earlier meeting, of which there are fewer.
    count_cost: float = 1.0  # A guard that counts mostly asks for none.
    random_turn_cost: int = 6  # The same, for a draw among four ways.
    usual_score_cost: float = 0.1  # Scores mostly go with removals,
    score_cost: float = 0.4  # and seldom with other rules.
    limit_cost: float = 0.05  # Most conditions ask for none or any.
    excess_cost: float = 0.3  # Few games punish having too much.
    large_limit_cost: int = 2  # For each nat by which a limit passes the next.
    usual_limit: int = 30  # A larger stock can serve as a clock, and so fit anything.
    patience: int = 6  # Failures on a subject before it is tried half as often.
    retries: int = 3  # Failures after which new behaviours no longer reopen a case,
    reopened_stuck: int = 2  # and how many of those they reopen,
    reopened_worse: int = 3  # beside so many that they made worse.
    rebuild_backoff: int = 3  # Rebuilding is costly, so it waits for powers of so many failures.
    young: int = 2  # Ticks within which something thrown may die unmoved.
    reviews: int = 2  # With no new frame between: a game that nothing fits would go on for ever.
    repairs_per_simplifying: int = 6  # Within an episode, surprises matter more.
    lucky_cases: int = 32  # After so many, a rule with chance is doubted at powers of two only.
    lucky_topics: int = 4  # They hold enough draws to outweigh any prior.

    # Endings. A doubt lies between 0 and 9, and ten weigh as much as one ending explained.
    round_timeout_doubt: float = 0.5  # Authors choose hundreds.
    timeout_doubt: int = 6  # Any other tick is a last resort.
    none_left_doubt: int = 2  # The commonest ending, less what priors say.
    further_class_doubt: float = 0.7  # Fewer classes are likelier.
    most_doubt: int = 7  # So that a large group still explains.
    one_doubt: float = 2.1  # Just less likely than that none is left.
    one_each_doubt: int = 4  # Rarer still.
    provisional_doubt: int = 3  # What frames can show is preferred to what they cannot,
    meeting_doubt: int = 4  # and a meeting to a count that no author would have chosen:
    number_doubt: int = 8  # any new high or low fits.

    # Priors.
    plain_rule_chance: float = 0.5  # With no game to go by, half of all pairs have no rule.
    plain_weight: float = 1.5  # How many games' votes those costs weigh.
    most_rule_credit: float = 1.0  # Bounded both ways, so that
    most_effect_cost: float = 5.5  # one contrary observation beats any prior.
    unknown: float = 0.3  # The chance that a class kills, or is the one to remove, where no game has a say.
    plain_steering: float = 0.2  # One of five ways to move.


CONFIG = LearnerConfig()
