package spritewise;

import core.game.Game;
import core.game.StateObservation;
import core.player.AbstractPlayer;
import java.awt.Graphics2D;
import java.lang.reflect.InvocationTargetException;
import ontology.Types;
import spritewise.link.Episode;
import tools.ElapsedCpuTimer;

/**
 * The agent as our own runner plays it: Python can stop it, and a Java controller can choose its moves.
 *
 * <p>A controller thinks only once Python has asked for the next frame, so the two never compete for a
 * core. It is timed as in the competition, but an overrun is only NIL, never a disqualification.
 */
final class Hosted extends Agent {
    private static final long CONSTRUCTOR_MS = 1000;

    /** Unwinds the framework's loop, which has no other way out that keeps the score. */
    static final class Stopped extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** A fault whose message is ready for the user. */
    static final class Refused extends RuntimeException {
        private static final long serialVersionUID = 1;

        Refused(String message) {
            super(message);
        }
    }

    private final Game game;
    private final AbstractPlayer controller;
    private final long thinkMs;

    /** @param controller null to play Python's answers */
    Hosted(Game game, Episode episode, AbstractPlayer controller, long thinkMs) {
        super(game.getObservation(), game, episode, Episode.UNTIMED);
        this.game = game;
        this.controller = controller;
        this.thinkMs = thinkMs;
    }

    static AbstractPlayer construct(String name, StateObservation state) {
        MessageLog.mute(true);
        try {
            Class<? extends AbstractPlayer> type = Class.forName(name).asSubclass(AbstractPlayer.class);
            return type.getConstructor(StateObservation.class, ElapsedCpuTimer.class)
                    .newInstance(state, Framework.timer(CONSTRUCTOR_MS));
        } catch (ClassNotFoundException absent) {
            throw new Refused("There is no Java class " + name + " on the class path. Add its jar or folder "
                    + "with --classpath.");
        } catch (InvocationTargetException thrown) {
            throw new Refused("The constructor of " + name + " threw " + Runner.describe(thrown.getCause()));
        } catch (LinkageError broken) {
            throw new Refused("The Java class " + name + " cannot be loaded: " + broken);
        } catch (ClassCastException | ReflectiveOperationException unfit) {
            throw new Refused(name + " is not a GVG-AI controller: a public subclass of AbstractPlayer with a "
                    + "public constructor (StateObservation, ElapsedCpuTimer).");
        } finally {
            MessageLog.mute(false);
        }
    }

    @Override
    public Types.ACTIONS act(StateObservation state, ElapsedCpuTimer timer) {
        Types.ACTIONS answer = super.act(state, timer);
        stopIfEnded();
        return controller == null || answer == Types.ACTIONS.ACTION_ESCAPE ? answer : think(state);
    }

    /** Plays the episode, and hands Python its terminal frame. */
    void play(int seed, boolean window) {
        StateObservation last = Framework.run(game, this, seed, window, this::showUnplayedTick);
        if (controller != null) {
            Framework.tellResult(controller, last.copy());
        }
        episode.finish(observer.terminal(last, getLastAction()));
    }

    private void showUnplayedTick() {
        episode.ask(observer.unplayed(Framework.observeNow(game), getLastAction()), System.nanoTime());
        logAction(Types.ACTIONS.ACTION_NIL);
        stopIfEnded();
    }

    private void stopIfEnded() {
        if (episode.hasEnded()) {
            throw new Stopped();
        }
    }

    private Types.ACTIONS think(StateObservation state) {
        if (getLastAction() != null) {
            controller.logAction(getLastAction());
        }
        MessageLog.mute(true);
        Framework.runClock(true);
        ElapsedCpuTimer timer = Framework.timer(thinkMs);
        Types.ACTIONS chosen;
        long nanos;
        try {
            chosen = controller.act(state, timer.copy());
            nanos = timer.elapsed();
        } catch (RuntimeException | Error thrown) {
            throw new Refused("The controller " + controller.getClass().getName() + " threw "
                    + Runner.describe(thrown));
        } finally {
            Framework.runClock(false);
            MessageLog.mute(false);
        }
        boolean late = nanos > thinkMs * 1_000_000;
        episode.charge(nanos, late);
        return late || !Observer.ACTIONS.contains(chosen) ? Types.ACTIONS.ACTION_NIL : chosen;
    }

    @Override
    public void draw(Graphics2D graphics) {
        if (controller != null) {
            controller.draw(graphics);
        }
    }
}
