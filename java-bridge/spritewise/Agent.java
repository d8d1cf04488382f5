package spritewise;

import core.game.Game;
import core.game.StateObservation;
import core.player.AbstractPlayer;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import ontology.Types;
import spritewise.link.Episode;
import spritewise.link.PythonProcess;
import tools.ElapsedCpuTimer;

/** The GVG-AI controller whose moves come from Python. It works on the 2015 and the 2021 framework. */
public class Agent extends AbstractPlayer {
    private static final long MOVE_NANOS = TimeUnit.MILLISECONDS.toNanos(40);
    private static final long PREPARE_NANOS = TimeUnit.MILLISECONDS.toNanos(950);

    static {
        // The 2015 runners load the class before they start the constructor's clock. The 2021 ones do not, but
        // theirs counts CPU time, which waiting for Python does not use.
        if (!Runner.isHosting()) {
            PythonProcess.shared();
        }
    }

    final Episode episode;
    final Observer observer;
    private final Copies copies = new Copies();
    private int askedTick;

    /** The constructor that GVG-AI's runners call, once for each episode. */
    public Agent(StateObservation state, ElapsedCpuTimer timer) {
        this(state, null, PythonProcess.shared().newEpisode(MOVE_NANOS), PREPARE_NANOS);
        // What loading and earlier games have logged would count against this one.
        MessageLog.take();
    }

    Agent(StateObservation state, Game game, Episode episode, long patienceNanos) {
        this.episode = episode;
        observer = new Observer(game);
        copies.show(state);
        episode.offer(copies::answer);
        episode.open(observer.first(state), patienceNanos);
    }

    @Override
    public Types.ACTIONS act(StateObservation state, ElapsedCpuTimer timer) {
        long since = System.nanoTime();
        askedTick = state.getGameTick();
        copies.show(state);
        int answer = episode.ask(observer.playing(state, getLastAction()), since);
        if (!Runner.isHosting()) {
            PythonProcess.shared().check();
        }
        return answer < Observer.ACTIONS.size() ? Observer.ACTIONS.get(answer) : Types.ACTIONS.ACTION_ESCAPE;
    }

    /** Takes the terminal frame. It has no Override annotation, as the unpatched 2015 framework lacks it. */
    public void result(StateObservation state, ElapsedCpuTimer timer) {
        Set<String> messages = MessageLog.take();
        if (state.getGameWinner() == Types.WINNER.NO_WINNER && !messages.isEmpty()) {
            System.err.println("Spritewise: " + MessageLog.cutShort(messages));
        }
        // An end with no result, or one that came ticks after the avatar's death, would teach false rules.
        if (Framework.isResult(state.getGameWinner()) && state.getGameTick() == askedTick) {
            episode.finish(observer.terminal(state, getLastAction()));
        } else {
            episode.end();
        }
    }
}
