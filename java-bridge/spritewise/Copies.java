package spritewise;

import core.game.StateObservation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import ontology.Types;
import tools.Vector2d;

/**
 * Plays the actions that Python asks for on copies of the state, and leaves the real game as it was.
 *
 * <p>A request is "START KEEP FRAMES NANOS LINE...". START and KEEP number a kept state, or are -1 for the
 * present one and for none. A line is a dash and a digit for each action. With FRAMES 1 the reply has a
 * packed frame for each step; otherwise "outcome,score,steps,x,y" for each line that there was time to begin.
 */
final class Copies {
    private final Map<Integer, Copy> kept = new HashMap<>();
    private final Random seeds = new Random(0);
    private StateObservation present;
    private List<Object> clocked;

    private static final class Copy {
        final StateObservation state;
        final Observer observer;
        boolean stopped;

        Copy(StateObservation state, Observer observer) {
            this.state = state;
            this.observer = observer;
        }
    }

    void show(StateObservation state) {
        present = state;
    }

    String answer(String request) {
        String[] words = request.split(" ");
        int start = Integer.parseInt(words[0]);
        int keep = Integer.parseInt(words[1]);
        boolean framed = words[2].equals("1");
        long since = System.nanoTime();
        long nanos = Long.parseLong(words[3]);
        StringJoiner reply = new StringJoiner(" ");
        Copy origin = start < 0 ? atPresent(framed || keep >= 0) : kept.get(start);
        boolean mayEnd = Framework.mayEnd();
        MessageLog.mute(true);
        try {
            for (int at = 4; origin != null && at < words.length && (at == 4 || System.nanoTime() - since < nanos); at++) {
                Copy copy = start >= 0 && start == keep && words.length == 5 ? origin : copyOf(origin);
                forgetTicks();
                Framework.setMayEnd(mayEnd);
                play(copy, words[at], framed, since, nanos, reply);
                if (keep >= 0) {
                    kept.put(keep, copy);
                }
            }
        } finally {
            forgetTicks();
            Framework.setMayEnd(mayEnd);
            MessageLog.mute(false);
        }
        return reply.toString();
    }

    private Copy atPresent(boolean observed) {
        Observer observer = new Observer(null);
        if (observed) {
            observer.first(present);
        }
        return new Copy(present, observer);
    }

    private Copy copyOf(Copy origin) {
        Copy copy = new Copy(origin.state.copy(), origin.observer);
        copy.state.setNewSeed(seeds.nextInt());
        copy.stopped = origin.stopped;
        return copy;
    }

    /** A copy stops when its game ends, its avatar dies, or the framework throws. */
    private static void play(Copy copy, String line, boolean framed, long since, long nanos, StringJoiner reply) {
        StateObservation state = copy.state;
        int steps = 0;
        Vector2d place = Types.NIL;
        try {
            while (!copy.stopped && steps + 1 < line.length() && (steps == 0 || System.nanoTime() - since < nanos)) {
                Types.ACTIONS action = Observer.ACTIONS.get(line.charAt(++steps) - '0');
                state.advance(action);
                copy.stopped = state.isGameOver() || !Framework.mayHaveAvatar(state);
                if (framed && (state.isGameOver() || !copy.stopped)) {
                    reply.add(copy.observer.copied(state, action));
                }
            }
            place = copy.stopped ? place : state.getAvatarPosition();
        } catch (RuntimeException thrown) {
            copy.stopped = true;
        }
        if (!framed) {
            int outcome = state.getGameWinner() == Types.WINNER.PLAYER_WINS ? 1 : copy.stopped ? 0 : -1;
            reply.add(outcome + "," + state.getGameScore() + "," + steps + "," + (int) place.x + "," + (int) place.y);
        }
    }

    /**
     * All copies share the game's effects, and some of those remember the latest tick in which they ran. Left
     * so, they would skip the real game's sprites until it got that far.
     */
    private void forgetTicks() {
        if (clocked == null) {
            clocked = new ArrayList<>();
            Object model = Reflection.read(present, "model");
            gather(Reflection.read(model, "collisionEffects"));
            gather(Reflection.read(model, "eosEffects"));
        }
        for (Object effect : clocked) {
            Reflection.write(effect, "lastGameTime", -1);
        }
    }

    private void gather(Object effects) {
        if (effects instanceof Object[] || effects instanceof List) {
            for (Object each : effects instanceof List ? ((List<?>) effects).toArray() : (Object[]) effects) {
                gather(each);
            }
        } else if (effects != null && Reflection.declared(effects.getClass(), "lastGameTime") != null) {
            clocked.add(effects);
        }
    }
}
