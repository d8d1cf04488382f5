package spritewise.link;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

/**
 * Where the game's thread and Python meet during one episode, and where the wall clock is enforced.
 *
 * <p>An answer counts only for the frame that Python was last given, and only in time. Otherwise the
 * tick is played as NIL and the game goes on. The frames that Python missed come with its next reply,
 * and the newest of them gets a full clock, so that one slow move does not make the next one late.
 */
public final class Episode {
    public static final int NIL = 0;
    /** A time limit that is never reached. */
    public static final long UNTIMED = Long.MAX_VALUE;
    private static final int NO_ANSWER = -1;

    private final long limit;
    private final List<String> unseen = new ArrayList<>();
    private UnaryOperator<String> service = request -> "";
    private String request;
    private String response;
    private boolean opening;
    private String first;
    private String failure;
    private boolean ready;
    private boolean moving;
    private boolean asking;
    private boolean ended;
    private int answer;
    private int late;
    private long askedAt;
    private long givenAt;
    private long moveNanos;

    /** @param limitNanos the wall time allowed for a move, or {@link #UNTIMED} */
    public Episode(long limitNanos) {
        limit = limitNanos;
    }

    /** Converts a limit in milliseconds, where a negative one means none. */
    public static long limitOf(double milliseconds) {
        return milliseconds < 0 ? UNTIMED : (long) (milliseconds * 1e6);
    }

    /** Sets what the game's thread does for Python while it waits. It never runs beside the game. */
    public synchronized void offer(UnaryOperator<String> work) {
        service = work;
    }

    /** Shows frame 0, then waits until Python is ready to move or {@code patienceNanos} have passed. */
    public synchronized void open(String frame, long patienceNanos) {
        first = frame;
        opening = true;
        notifyAll();
        long start = System.nanoTime();
        while (!ready && !ended && System.nanoTime() - start < patienceNanos) {
            serveOrPause(patienceNanos - (System.nanoTime() - start));
        }
        opening = false;
        respond("");
    }

    /**
     * Asks for a move. Returns NIL if the answer is late or the episode has been ended.
     *
     * @param frame the packed frame; ignored on the first tick, whose frame {@link #open} has shown
     * @param since when the move's clock started, on {@link System#nanoTime}
     */
    public synchronized int ask(String frame, long since) {
        if (ended) {
            return NIL;
        }
        if (moving) {
            unseen.add(frame);
        } else {
            moving = true;
            givenAt = since;
        }
        askedAt = since;
        answer = NO_ANSWER;
        asking = true;
        notifyAll();
        while (answer == NO_ANSWER && !ended) {
            long left = limit - (System.nanoTime() - askedAt);
            if (left <= 0) {
                late++;
                break;
            }
            serveOrPause(left);
        }
        asking = false;
        respond("");
        return answer == NO_ANSWER ? NIL : answer;
    }

    /** Reports the timing of a move that was chosen in Java, in place of Python's. */
    public synchronized void charge(long nanos, boolean wasLate) {
        moveNanos = nanos;
        late += wasLate ? 1 : 0;
    }

    /** Ends the episode with its terminal frame. */
    public synchronized void finish(String frame) {
        if (!ended) {
            unseen.add(frame);
        }
        end();
    }

    /** Ends the episode with a message for the user. */
    public synchronized void fail(String message) {
        failure = message;
        end();
    }

    /** Ends the episode where it stands, and releases whichever side is waiting. */
    public synchronized void end() {
        ended = true;
        notifyAll();
    }

    public synchronized boolean hasEnded() {
        return ended;
    }

    synchronized String firstFrame() {
        while (first == null && !ended) {
            pause(UNTIMED);
        }
        return failure != null ? Mailbox.refusal(failure) : first == null ? "" : first;
    }

    synchronized void begin() {
        ready = true;
        notifyAll();
        while (!moving && !ended) {
            pause(UNTIMED);
        }
    }

    synchronized String answer(int action, long arrivedAt) {
        moveNanos = arrivedAt - givenAt;
        if (asking && unseen.isEmpty() && arrivedAt - askedAt <= limit) {
            answer = action;
            asking = false;
            notifyAll();
        }
        while (!ended && !(asking && !unseen.isEmpty())) {
            pause(UNTIMED);
        }
        if (failure != null) {
            return Mailbox.refusal(failure);
        }
        if (late > 0) {
            askedAt = System.nanoTime();
        }
        givenAt = askedAt;
        StringBuilder reply = new StringBuilder().append(late).append(' ').append(moveNanos);
        for (String frame : unseen) {
            reply.append(' ').append(frame);
        }
        unseen.clear();
        late = 0;
        return reply.toString();
    }

    /** The service's response, or nothing if the game is not waiting at the frame that Python was last given. */
    synchronized String request(String text) {
        if (ended || !(opening || asking && unseen.isEmpty())) {
            return "";
        }
        request = text;
        response = "";
        notifyAll();
        while (request != null && !ended) {
            pause(UNTIMED);
        }
        return response;
    }

    private void serveOrPause(long nanos) {
        if (request == null) {
            pause(nanos);
        } else {
            respond(service.apply(request));
        }
    }

    private void respond(String text) {
        if (request != null) {
            request = null;
            response = text;
            notifyAll();
        }
    }

    private void pause(long nanos) {
        try {
            TimeUnit.NANOSECONDS.timedWait(this, nanos);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            end();
        }
    }
}
