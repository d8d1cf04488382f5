package spritewise.link;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * The object that Python calls. Python pulls: one call hands in a move and returns the next frame.
 *
 * <p>Only text and numbers cross, so neither side holds references to the other's objects. A reply
 * that starts with {@code !} is a message for the user.
 */
public class Mailbox {
    private final BlockingQueue<Episode> waiting = new LinkedBlockingQueue<>();
    private volatile Episode current;

    public static String refusal(String message) {
        return "!" + message;
    }

    /** Queues an episode for Python. One that ends before it is opened tells Python that no more will come. */
    public final void post(Episode episode) {
        waiting.add(episode);
    }

    /** Waits for the next episode. Returns its frame 0, or nothing if there will be no more. */
    public final String nextEpisode() throws InterruptedException {
        current = waiting.take();
        return current.firstFrame();
    }

    /** Says that the agent is ready. Returns once the clock for the first move is running. */
    public final void begin() {
        current.begin();
    }

    /** See {@link Episode#offer}. */
    public final String request(String text) {
        return current.request(text);
    }

    /** Answers the newest frame. Returns the late ticks, the move's nanoseconds and the frames since. */
    public final String answer(int action) {
        return current.answer(action, System.nanoTime());
    }
}
