package spritewise;

import core.game.StateObservation;
import core.player.AbstractPlayer;
import ontology.Types;
import tools.ElapsedCpuTimer;

/** A controller that tries LEFT in many copies, thinks for 60 ms of CPU time, and goes right. */
public final class Thinker extends AbstractPlayer {
    public Thinker(StateObservation state, ElapsedCpuTimer timer) {
    }

    @Override
    public Types.ACTIONS act(StateObservation state, ElapsedCpuTimer timer) {
        for (int i = 0; i < 30; i++) {
            state.copy().advance(Types.ACTIONS.ACTION_LEFT);
        }
        while (timer.elapsedMillis() < 60) {
            continue;
        }
        return Types.ACTIONS.ACTION_RIGHT;
    }
}
