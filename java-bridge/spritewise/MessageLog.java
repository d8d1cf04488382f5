package spritewise;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The log in which the 2021 framework keeps its faults, unprinted. Under 2015 it is always empty.
 *
 * <p>All games of a JVM share it, and its 26th message ends whichever is running, with no winner.
 * The published jar never empties it, so the bridge does, after loading and after each episode.
 */
final class MessageLog {
    private static final Object LOG =
            Framework.MODERN ? Reflection.call(Reflection.find("core.logging.Logger"), "getInstance") : null;

    private MessageLog() {
    }

    /** Empties the log, and returns its distinct messages. */
    static Set<String> take() {
        Set<String> messages = new LinkedHashSet<>();
        if (LOG != null) {
            for (Object message : (List<?>) Reflection.call(LOG, "getMessages")) {
                messages.add((String) Reflection.call(message, "getContent"));
            }
            Reflection.call(LOG, "flushMessages");
        }
        return messages;
    }

    /** Empties the log after loading, and refuses a game of which the framework has dropped a part. */
    static void checkLoaded() {
        for (String message : take()) {
            if (message.contains("PARSE ERROR") || message.contains("Sprite limit")) {
                throw new Hosted.Refused("GVG-AI loaded only a part of it: " + message);
            }
        }
    }

    /** Says why a game ended with no winner. */
    static String cutShort(Set<String> messages) {
        return "GVG-AI cut the episode short, with no result. " + String.join(" ", messages);
    }

    /** While muted, what happens in copies of the state cannot end the real game. */
    static void mute(boolean muted) {
        if (LOG != null) {
            Reflection.write(LOG, "active", !muted);
        }
    }
}
