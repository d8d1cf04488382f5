package spritewise;

import static spritewise.Reflection.read;

import core.game.Event;
import core.game.Game;
import core.game.StateObservation;
import java.awt.Rectangle;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import ontology.Types;
import ontology.avatar.MovingAvatar;
import tools.Vector2d;

/** Measurements of the framework, for benchmarks and tests. No agent sees them. */
final class Probe {
    private static final int DEPTH = 10;
    private static final int STARTS = 10;
    private static final int PASSES = 3;
    /** A sprite's category is that of the first of these flags that is set, or else 6. */
    private static final String[] FLAGS =
        {"is_avatar", "is_resource", "portal", "is_npc", "is_static", "is_from_avatar"};

    private Probe() {
    }

    /** The running game as JSON, read from its own sprites, so that it shares nothing with {@link Observer}. */
    static String truth(Game game) {
        List<List<Integer>> sprites = new ArrayList<>();
        for (int type = Framework.classCount() - 1; type >= 0; type--) {
            Iterator<?> members = game.getSpriteGroup(type);
            while (members != null && members.hasNext()) {
                Object sprite = members.next();
                if (Framework.MODERN && (Boolean.parseBoolean((String) read(sprite, "hidden"))
                        || (Boolean) Reflection.call(sprite, "is_disabled"))) {
                    continue;
                }
                int category = 0;
                while (category < FLAGS.length && !(Boolean) read(sprite, FLAGS[category])) {
                    category++;
                }
                Rectangle box = (Rectangle) read(sprite, "rect");
                sprites.add(Arrays.asList((Integer) read(sprite, "spriteID"), type, category, box.x, box.y));
            }
        }
        StateObservation state = game.getObservation();
        int eventTick = game.getGameTick() - (state.isGameOver() ? 0 : 1);
        List<List<Integer>> events = new ArrayList<>();
        for (Event event : state.getEventsHistory()) {
            if (event.gameStep == eventTick) {
                events.add(Arrays.asList(event.fromAvatar ? 1 : 0, event.activeTypeId, event.passiveTypeId,
                        event.activeSpriteId, event.passiveSpriteId, (int) event.position.x, (int) event.position.y));
            }
        }
        MovingAvatar avatar = Framework.livingAvatar(game);
        Vector2d heading = avatar == null ? new Vector2d(0, 0) : Framework.heading(avatar);
        List<Object> health = avatar == null || !Framework.MODERN ? Arrays.asList(0, 0, 0) : Arrays.asList(
                read(avatar, "healthPoints"), read(avatar, "maxHealthPoints"), read(avatar, "limitHealthPoints"));
        List<List<Integer>> resources = new ArrayList<>();
        List<String> actions = new ArrayList<>();
        if (avatar != null) {
            avatar.resources.forEach((type, count) -> resources.add(Arrays.asList(type, count)));
        }
        state.getAvailableActions().forEach(action -> actions.add("\"" + action + "\""));
        return "{\"tick\":" + game.getGameTick() + ",\"score\":" + state.getGameScore()
                + ",\"winner\":" + game.getWinner().key() + ",\"block\":" + state.getBlockSize()
                + ",\"screen\":[" + game.getScreenSize().width + "," + game.getScreenSize().height
                + "],\"heading\":[" + heading.x + "," + heading.y + "],\"resources\":" + resources
                + ",\"speed\":" + (avatar == null ? 0 : read(avatar, "speed")) + ",\"health\":" + health
                + ",\"actions\":" + actions + ",\"events\":" + events + ",\"sprites\":" + sprites + "}";
    }

    /**
     * The forward model's steps per second of CPU time, in random rollouts of depth 10 with one copy each.
     *
     * <p>They start from ten states along 100 ticks of random play that avoids ending the game. The result
     * is the median of three passes of {@code seconds} each, after one more that warms the compiler.
     */
    static double stepsPerSecond(Game game, int seed, double seconds) {
        MessageLog.mute(true);
        try {
            return medianRate(game, seed, seconds);
        } finally {
            MessageLog.mute(false);
        }
    }

    private static double medianRate(Game game, int seed, double seconds) {
        Random random = new Random(seed);
        List<StateObservation> starts = new ArrayList<>();
        StateObservation state = game.getObservation().copy();
        for (int tick = 0; tick < STARTS * DEPTH; tick++) {
            if (tick % DEPTH == 0) {
                starts.add(state);
            }
            StateObservation next = state.copy();
            next.setNewSeed(random.nextInt());
            advance(next, random);
            state = next.isGameOver() ? state : next;
        }
        pass(starts, random, seconds);
        double[] rates = new double[PASSES];
        Arrays.setAll(rates, i -> pass(starts, random, seconds));
        Arrays.sort(rates);
        return rates[PASSES / 2];
    }

    private static double pass(List<StateObservation> starts, Random random, double seconds) {
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        long start = clock.getCurrentThreadCpuTime();
        long steps = 0;
        double spent;
        do {
            for (StateObservation origin : starts) {
                StateObservation state = origin.copy();
                for (int depth = 0; depth < DEPTH && !state.isGameOver(); depth++) {
                    advance(state, random);
                    steps++;
                }
            }
            spent = (clock.getCurrentThreadCpuTime() - start) / 1e9;
        } while (spent < seconds);
        return steps / spent;
    }

    private static void advance(StateObservation state, Random random) {
        List<Types.ACTIONS> actions = state.getAvailableActions();
        state.advance(actions.get(random.nextInt(actions.size())));
    }
}
