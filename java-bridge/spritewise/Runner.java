package spritewise;

import core.competition.CompetitionParameters;
import core.game.Game;
import core.game.StateObservation;
import core.player.AbstractPlayer;
import java.awt.AWTError;
import java.awt.HeadlessException;
import java.awt.Window;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import spritewise.link.Episode;
import spritewise.link.Mailbox;
import spritewise.link.Server;

/**
 * Plays episode after episode for the Python process that started this JVM.
 *
 * <p>The framework's state is global, so everything runs on one thread, and each request ends the
 * episode under way.
 */
public final class Runner extends Mailbox {
    private static boolean hosting;

    private final ExecutorService gameThread = Executors.newSingleThreadExecutor();
    private final boolean window;
    private Episode episode;
    private volatile Game game;

    private Runner(boolean window) {
        this.window = window;
    }

    /** Takes the folder of the images, and whether to show a window. */
    public static void main(String[] arguments) throws Exception {
        hosting = true;
        // The 2021 framework's timer would use wall time on Windows, which Framework.runClock cannot stop.
        String system = System.setProperty("os.name", "any");
        CompetitionParameters.IMG_PATH = arguments[0] + "/";
        System.setProperty("os.name", system);
        Server.serveParent(new Runner(Boolean.parseBoolean(arguments[1])));
    }

    static boolean isHosting() {
        return hosting;
    }

    /**
     * Starts an episode, for {@link #nextEpisode} to show.
     *
     * @param moveMs Python's wall time for a move, negative for no limit; or the controller's thinking time
     * @param controller the class of a Java controller, or null to play Python's answers
     */
    public void play(String gameText, String levelText, int seed, double moveMs, String controller) {
        endEpisode();
        Episode next = new Episode(controller == null ? Episode.limitOf(moveMs) : Episode.UNTIMED);
        episode = next;
        post(next);
        gameThread.execute(() -> {
            game = null;
            try {
                game = Framework.load(gameText, levelText, seed);
                AbstractPlayer thinker = controller == null ? null
                        : Hosted.construct(controller, game.getObservation().copy());
                new Hosted(game, next, thinker, (long) Math.ceil(moveMs)).play(seed, window);
            } catch (Hosted.Stopped stopped) {
                next.end();
            } catch (Exception | Error thrown) {
                next.fail(explain(thrown));
            } finally {
                // The framework opens a window for each episode, and leaves it open.
                if (window) {
                    for (Window open : Window.getWindows()) {
                        open.dispose();
                    }
                }
            }
        });
    }

    /** The words of the framework's VGDL, as JSON. */
    public String words() {
        return alone(() -> "{\"behaviour\":" + Framework.words("Sprites") + ",\"effect\":"
                + Framework.words("Effects") + ",\"termination\":" + Framework.words("Terminations") + "}");
    }

    /** See {@link Replay#quickly} and {@link Replay#withArcadeMachine}. */
    public String replay(String gameText, String levelText, String log, boolean arcadeMachine) {
        return alone(() -> arcadeMachine ? Replay.withArcadeMachine(gameText, levelText, log)
                : Replay.quickly(gameText, levelText, log));
    }

    /** See {@link Probe#stepsPerSecond}. */
    public String timeForwardModel(String gameText, String levelText, int seed, double seconds) {
        return alone(() -> "" + Probe.stepsPerSecond(Framework.load(gameText, levelText, seed), seed, seconds));
    }

    /** See {@link Probe#truth}. Valid while an untimed episode waits for its answer, or is over. */
    public String truth() {
        return Probe.truth(game);
    }

    /** The live observation, for timing Py4J's proxies against packed frames. */
    public StateObservation observation() {
        return game.getObservation();
    }

    /** The bytes of heap that survive a collection. */
    public long liveHeap() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    private void endEpisode() {
        if (episode != null) {
            episode.end();
        }
    }

    private String alone(Callable<String> work) {
        endEpisode();
        try {
            return gameThread.submit(() -> {
                game = null;
                return work.call();
            }).get();
        } catch (ExecutionException failed) {
            return refusal(explain(failed.getCause()));
        } catch (InterruptedException interrupted) {
            return refusal(explain(interrupted));
        }
    }

    private String explain(Throwable thrown) {
        if (thrown instanceof Hosted.Refused) {
            return thrown.getMessage();
        }
        if (thrown instanceof HeadlessException || thrown instanceof AWTError
                || window && thrown instanceof LinkageError) {
            return "A window needs a display, and a Java that is not a headless build.";
        }
        return "GVG-AI threw " + describe(thrown);
    }

    /** An exception and where it was thrown, in one line. */
    static String describe(Throwable thrown) {
        StackTraceElement[] trace = thrown.getStackTrace();
        return thrown + (trace.length > 0 ? " at " + trace[0] : "");
    }
}
