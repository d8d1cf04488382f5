package spritewise;

import core.competition.CompetitionParameters;
import core.game.Game;
import core.game.StateObservation;
import core.player.AbstractPlayer;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import ontology.avatar.MovingAvatar;
import tools.ElapsedCpuTimer;
import tools.Vector2d;

/**
 * Every call that differs between the 2015 and the 2021 framework.
 *
 * <p>They are made by reflection, so that classes compiled against either version run on both.
 */
final class Framework {
    static final boolean MODERN = find("core.vgdl.VGDLParser") != null;
    private static final String VGDL = MODERN ? "core.vgdl." : "core.";

    private Framework() {
    }

    /** A file for the framework, which reads nothing but files. Closing deletes it. */
    static final class TextFile implements AutoCloseable {
        private final Path path = Files.createTempFile("spritewise", ".txt");

        TextFile(String text) throws IOException {
            Files.write(path, text.getBytes(StandardCharsets.UTF_8));
        }

        String name() {
            return path.toString();
        }

        @Override
        public void close() throws IOException {
            Files.delete(path);
        }
    }

    /** Parses a game afresh, as a reused one carries state over, and builds the level. */
    static Game load(String gameText, String levelText, int seed) throws Exception {
        call(factory(), "init");
        call(registry(), "init");
        try (TextFile rules = new TextFile(gameText); TextFile level = new TextFile(levelText)) {
            Object parser = find(VGDL + "VGDLParser").getConstructor().newInstance();
            Game game = (Game) call(parser, "parseGame", rules.name());
            if (MODERN) {
                call(game, "buildLevel", level.name(), seed);
                if (game.getAvatar() == null) {
                    throw new Hosted.Refused("The level has no avatar.");
                }
            } else {
                call(game, "buildLevel", level.name());
            }
            return game;
        }
    }

    /** The names of the framework's Sprites, Effects or Terminations, each in quotes. */
    static List<String> words(String kind) throws ReflectiveOperationException {
        call(factory(), "init");
        List<String> words = new ArrayList<>();
        for (Object word : ((Map<?, ?>) factory().getClass().getField("registered" + kind).get(null)).keySet()) {
            words.add("\"" + word + "\"");
        }
        return words;
    }

    static int classCount() {
        return (Integer) call(registry(), "numSpriteTypes");
    }

    /** Plays to the end, and returns the terminal observation. */
    static StateObservation run(Game game, AbstractPlayer player, int seed, boolean window) {
        Object players = player;
        if (MODERN) {
            players = Array.newInstance(AbstractPlayer.class, 1);
            Array.set(players, 0, player);
        }
        if (!window) {
            call(game, "runGame", players, seed);
        } else if (MODERN) {
            call(game, "playGame", players, seed, false, 0);
        } else {
            call(game, "playGame", players, seed);
        }
        // Without this the observation still shows the frame before the last action.
        game.initForwardModel();
        return game.getObservation();
    }

    static void replayGame(String gameFile, String levelFile, String actionFile) {
        call(find(MODERN ? "tracks.ArcadeMachine" : "core.ArcadeMachine"), "replayGame",
                gameFile, levelFile, false, actionFile);
    }

    /** Sets the framework's own limits on a move, where it allows that: in 2021 they are constants. */
    static void limitMoves(int nilAfterMs, int disqualifyAfterMs) throws ReflectiveOperationException {
        Field nil = CompetitionParameters.class.getField("ACTION_TIME");
        if (!Modifier.isFinal(nil.getModifiers())) {
            nil.setInt(null, nilAfterMs);
            CompetitionParameters.class.getField("ACTION_TIME_DISQ").setInt(null, disqualifyAfterMs);
        }
    }

    /** A running timer of the kind that the competition gives a controller. */
    static ElapsedCpuTimer timer(long milliseconds) {
        try {
            ElapsedCpuTimer timer;
            if (MODERN) {
                timer = new ElapsedCpuTimer();
            } else {
                Field kind = CompetitionParameters.class.getField("TIMER_TYPE");
                timer = ElapsedCpuTimer.class.getConstructor(kind.getType()).newInstance(kind.get(null));
            }
            timer.setMaxTimeMillis(milliseconds);
            return timer;
        } catch (ReflectiveOperationException unknown) {
            throw new IllegalStateException(unknown);
        }
    }

    /** Shows a controller the terminal frame, if it has the callback for it. */
    static void tellResult(AbstractPlayer player, StateObservation state) {
        if (method(player.getClass(), "result", 2) != null) {
            call(player, "result", state, timer(100));
        }
    }

    /** Null once the avatar is dead. The 2021 framework only disables it. */
    static MovingAvatar livingAvatar(Game game) {
        MovingAvatar avatar = game.getAvatar();
        return avatar == null || MODERN && (Boolean) call(avatar, "is_disabled") ? null : avatar;
    }

    /** False if an avatar in this observation's grid would be a dead one. */
    static boolean mayHaveAvatar(StateObservation state) {
        return !MODERN || (Boolean) call(state, "isAvatarAlive");
    }

    static Vector2d facing(MovingAvatar avatar) {
        try {
            Object orientation = MovingAvatar.class.getField("orientation").get(avatar);
            return (Vector2d) (MODERN ? call(orientation, "getVector") : orientation);
        } catch (ReflectiveOperationException unknown) {
            throw new IllegalStateException(unknown);
        }
    }

    /** Calls a public method, or a static one if the target is a class. What it throws passes through. */
    static Object call(Object target, String name, Object... arguments) {
        Class<?> type = target instanceof Class ? (Class<?>) target : target.getClass();
        Method method = method(type, name, arguments.length);
        if (method == null) {
            throw new IllegalStateException("this version of GVG-AI has no " + type.getName() + "." + name);
        }
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException thrown) {
            if (thrown.getCause() instanceof RuntimeException) {
                throw (RuntimeException) thrown.getCause();
            }
            throw new IllegalStateException(thrown.getCause());
        } catch (IllegalAccessException hidden) {
            throw new IllegalStateException(hidden);
        }
    }

    private static Method method(Class<?> type, String name, int arguments) {
        for (Method method : type.getMethods()) {
            if (method.getName().equals(name) && method.getParameterCount() == arguments) {
                return method;
            }
        }
        return null;
    }

    private static Object factory() {
        return call(find(VGDL + "VGDLFactory"), "GetInstance");
    }

    private static Object registry() {
        return call(find(VGDL + "VGDLRegistry"), "GetInstance");
    }

    private static Class<?> find(String name) {
        try {
            return Class.forName(name);
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }
}
