package spritewise;

import core.competition.CompetitionParameters;
import core.game.Game;
import core.termination.Termination;

/**
 * A last termination, which the framework asks only when none of the game's own has fired.
 *
 * <p>Under 2015 it ends the game as lost once the avatar is gone, where the framework would throw. The
 * 2021 framework plays on without calling the controller, so there it only reports each such tick.
 */
final class AvatarWatch extends Termination {
    private final Game watched;
    private final Runnable onUnplayedTick;

    AvatarWatch(Game watched, Runnable onUnplayedTick) {
        this.watched = watched;
        this.onUnplayedTick = onUnplayedTick;
    }

    @Override
    public boolean isDone(Game game) {
        // Copies of the state share the list of terminations.
        if (game != watched || Framework.livingAvatar(game) != null) {
            return false;
        }
        Framework.checkAvatarKept(game);
        if (Framework.MODERN && game.getGameTick() < CompetitionParameters.MAX_TIMESTEPS) {
            onUnplayedTick.run();
        }
        return !Framework.MODERN;
    }
}
