package spritewise;

import static spritewise.Reflection.call;
import static spritewise.Reflection.find;
import static spritewise.Reflection.method;
import static spritewise.Reflection.read;
import static spritewise.Reflection.write;

import core.competition.CompetitionParameters;
import core.game.Game;
import core.game.StateObservation;
import core.player.AbstractPlayer;
import core.termination.Termination;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import ontology.Types;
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
        forgetEarlierGames();
        try (TextFile rules = new TextFile(gameText); TextFile level = new TextFile(levelText)) {
            Object parser = find(VGDL + "VGDLParser").getConstructor().newInstance();
            Game game = (Game) call(parser, "parseGame", rules.name());
            MessageLog.checkLoaded();
            if (MODERN) {
                call(game, "buildLevel", level.name(), seed);
                MessageLog.checkLoaded();
                if (game.getAvatar() == null) {
                    throw new Hosted.Refused("The level has no avatar.");
                }
            } else {
                call(game, "buildLevel", level.name());
            }
            return game;
        }
    }

    /** Resets the static fields through which a 2021 game would change the next one. */
    static void forgetEarlierGames() {
        if (MODERN) {
            MessageLog.take();
            setMayEnd(true);
            write(find("tools.pathfinder.PathFinder"), "x_arrNeig", null);
            write(CompetitionParameters.class, "KEY_HANDLER", 0);
        }
    }

    /** Whether no StopCounter holds, in 2021. The switch is static, so copies share it with the game. */
    static boolean mayEnd() {
        return !MODERN || (Boolean) read(Termination.class, "canEnd");
    }

    static void setMayEnd(boolean may) {
        if (MODERN) {
            write(Termination.class, "canEnd", may);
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

    /**
     * Plays to the end, free of the framework's limits on a move, and returns the terminal observation.
     *
     * @param onUnplayedTick see {@link AvatarWatch}
     * @throws Hosted.Refused if the framework ends the game with no result, unless ESCAPE asked for that
     */
    static StateObservation run(Game game, AbstractPlayer player, int seed, boolean window, Runnable onUnplayedTick) {
        game.getTerminations().add(new AvatarWatch(game, onUnplayedTick));
        Object players = player;
        if (MODERN) {
            players = Array.newInstance(AbstractPlayer.class, 1);
            Array.set(players, 0, player);
        }
        runClock(false);
        try {
            if (!window) {
                call(game, "runGame", players, seed);
            } else if (MODERN) {
                call(game, "playGame", players, seed, false, 0);
            } else {
                call(game, "playGame", players, seed);
            }
        } finally {
            runClock(true);
        }
        checkAvatarKept(game);
        Set<String> messages = MessageLog.take();
        if (!isResult(game.getWinner()) && player.getLastAction() != Types.ACTIONS.ACTION_ESCAPE) {
            throw new Hosted.Refused(window && messages.isEmpty() ? "The game's window was closed."
                    : MessageLog.cutShort(messages));
        }
        return observeNow(game);
    }

    /** The game's own observation shows it as it was before the last action. */
    static StateObservation observeNow(Game game) {
        game.initForwardModel();
        return game.getObservation();
    }

    /** False for a disqualification, and for a game that was cut short. */
    static boolean isResult(Types.WINNER winner) {
        return winner == Types.WINNER.PLAYER_WINS || winner == Types.WINNER.PLAYER_LOSES;
    }

    /** The 2021 framework keeps the score and the winner in the avatar, which is why it keeps a dead one. */
    static void checkAvatarKept(Game game) {
        if (MODERN && game.getAvatar() == null) {
            throw new Hosted.Refused("A rule with killSecond removed the avatar, and with it GVG-AI's score and "
                    + "result. Kill the avatar with killSprite.");
        }
    }

    static void replayGame(String gameFile, String levelFile, String actionFile) {
        call(find(MODERN ? "tracks.ArcadeMachine" : "core.ArcadeMachine"), "replayGame",
                gameFile, levelFile, false, actionFile);
    }

    /**
     * Starts or stops the JVM's clock of CPU time. While it stands, no move overruns the framework's own
     * limits, which in 2021 are constants.
     */
    static void runClock(boolean running) {
        ManagementFactory.getThreadMXBean().setThreadCpuTimeEnabled(running);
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

    static Vector2d heading(MovingAvatar avatar) {
        Object orientation = read(avatar, "orientation");
        return (Vector2d) (MODERN ? call(orientation, "getVector") : orientation);
    }

    /** The avatar's points, the most that it has had, and its cap. */
    static int[] health(StateObservation state) {
        return !MODERN ? new int[3] : new int[] {(Integer) call(state, "getAvatarHealthPoints"),
            (Integer) call(state, "getAvatarMaxHealthPoints"), (Integer) call(state, "getAvatarLimitHealthPoints")};
    }

    private static Object factory() {
        return call(find(VGDL + "VGDLFactory"), "GetInstance");
    }

    private static Object registry() {
        return call(find(VGDL + "VGDLRegistry"), "GetInstance");
    }
}
