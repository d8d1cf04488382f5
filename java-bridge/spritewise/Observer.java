package spritewise;

import core.game.Event;
import core.game.Game;
import core.game.Observation;
import core.game.StateObservation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import ontology.Types;
import ontology.avatar.MovingAvatar;
import spritewise.link.Packer;
import tools.Vector2d;

/** Packs the observations of one episode. It never copies or advances them. */
final class Observer {
    /** In the order of Python's {@code Action}. */
    static final List<Types.ACTIONS> ACTIONS = Arrays.asList(
            Types.ACTIONS.ACTION_NIL, Types.ACTIONS.ACTION_UP, Types.ACTIONS.ACTION_LEFT,
            Types.ACTIONS.ACTION_DOWN, Types.ACTIONS.ACTION_RIGHT, Types.ACTIONS.ACTION_USE);
    private static final int AVATAR = 0;

    private final Game game;
    private int lowestId;
    private int avatarId;
    private Vector2d heading;
    private double speed;

    /**
     * @param game fills in what an observation loses of the avatar, off the screen or at the end; null
     *     under another runner, where the last values seen stand in
     */
    Observer(Game game) {
        this.game = game;
    }

    String first(StateObservation state) {
        Packer frame = withAvatar(state, null);
        // ArcadeMachine.runGames reuses its game, and shows later constructors tick -1.
        frame.tick = 0;
        lowestId = frame.lowestId();
        return frame.pack();
    }

    String playing(StateObservation state, Types.ACTIONS applied) {
        Packer frame = withAvatar(state, applied);
        addEvents(frame, state, frame.tick - 1);
        return frame.pack();
    }

    /** The frame after a tick that has left the avatar dead and the game running. */
    String unplayed(StateObservation state, Types.ACTIONS applied) {
        Packer frame = withoutAvatar(state, applied);
        addEvents(frame, state, frame.tick);
        frame.tick++;
        return frame.pack();
    }

    /** The frame of a copy that has just been advanced. Unlike the game, it counts the tick that ends it. */
    String copied(StateObservation state, Types.ACTIONS applied) {
        return state.isGameOver() ? terminal(state, applied, state.getGameTick() - 1) : playing(state, applied);
    }

    String terminal(StateObservation state, Types.ACTIONS applied) {
        return terminal(state, applied, state.getGameTick());
    }

    private String terminal(StateObservation state, Types.ACTIONS applied, int tick) {
        Packer frame = withoutAvatar(state, applied);
        frame.tick = tick;
        frame.outcome = state.getGameWinner() == Types.WINNER.PLAYER_WINS ? 1 : 0;
        // As in the printed result. The 2021 framework makes this change only after it has shown the frame.
        if (frame.outcome == 1 && frame.score <= 0) {
            frame.score = 1;
        }
        addEvents(frame, state, frame.tick);
        if (game != null) {
            MovingAvatar avatar = Framework.livingAvatar(game);
            if (avatar != null) {
                avatarId = avatar.spriteID;
                heading = Framework.heading(avatar);
                speed = (Double) Reflection.read(avatar, "speed");
                addAvatar(frame, state, avatar.getType(), avatar.getPosition());
            }
        } else if (Framework.mayHaveAvatar(state)) {
            Observation avatar = null;
            for (ArrayList<Observation>[] column : state.getObservationGrid()) {
                for (ArrayList<Observation> cell : column) {
                    avatar = newestAvatar(cell, avatar);
                }
            }
            if (avatar != null) {
                avatarId = avatar.obsID;
                addAvatar(frame, state, avatar.itype, avatar.position);
            }
        }
        return frame.pack();
    }

    private Packer withAvatar(StateObservation state, Types.ACTIONS applied) {
        Packer frame = withoutAvatar(state, applied);
        for (Types.ACTIONS action : state.getAvailableActions()) {
            if (ACTIONS.indexOf(action) > 0) {
                frame.allow(ACTIONS.indexOf(action));
            }
        }
        // The avatar is in none of the lists, so its id has to be read from the grid.
        Vector2d position = state.getAvatarPosition();
        ArrayList<Observation>[][] grid = state.getObservationGrid();
        int x = (int) position.x / frame.block;
        int y = (int) position.y / frame.block;
        boolean onScreen = x >= 0 && x < grid.length && y >= 0 && y < grid[x].length;
        Observation avatar = onScreen ? newestAvatar(grid[x][y], null) : null;
        if (avatar != null) {
            avatarId = avatar.obsID;
        } else if (game != null && game.getAvatar() != null) {
            avatarId = game.getAvatar().spriteID;
        }
        heading = state.getAvatarOrientation().copy();
        speed = state.getAvatarSpeed();
        addAvatar(frame, state, state.getAvatarType(), position);
        return frame;
    }

    private static Observation newestAvatar(List<Observation> cell, Observation best) {
        Observation newest = best;
        for (Observation seen : cell) {
            if (seen.category == AVATAR && (newest == null || seen.obsID > newest.obsID)) {
                newest = seen;
            }
        }
        return newest;
    }

    private void addAvatar(Packer frame, StateObservation state, int type, Vector2d position) {
        frame.sprite(avatarId, type, AVATAR, (int) position.x, (int) position.y);
        frame.headingX = heading.x;
        frame.headingY = heading.y;
        frame.speed = speed;
        frame.health = Framework.health(state);
        state.getAvatarResources().forEach(frame::resource);
    }

    private static Packer withoutAvatar(StateObservation state, Types.ACTIONS applied) {
        Packer frame = new Packer();
        frame.edition = Framework.MODERN ? 2021 : 2015;
        frame.tick = state.getGameTick();
        frame.score = state.getGameScore();
        frame.block = state.getBlockSize();
        frame.columns = state.getWorldDimension().width / frame.block;
        frame.rows = state.getWorldDimension().height / frame.block;
        frame.lastAction = Math.max(0, ACTIONS.indexOf(applied));
        addSprites(frame, state.getImmovablePositions());
        addSprites(frame, state.getMovablePositions());
        addSprites(frame, state.getNPCPositions());
        addSprites(frame, state.getResourcesPositions());
        addSprites(frame, state.getPortalsPositions());
        addSprites(frame, state.getFromAvatarSpritesPositions());
        return frame;
    }

    private static void addSprites(Packer frame, ArrayList<Observation>[] classes) {
        if (classes == null) {
            return;
        }
        for (ArrayList<Observation> members : classes) {
            for (Observation seen : members) {
                frame.sprite(seen.obsID, seen.itype, seen.category, (int) seen.position.x, (int) seen.position.y);
            }
        }
    }

    private void addEvents(Packer frame, StateObservation state, int tick) {
        for (Event event : state.getEventsHistory().descendingSet()) {
            if (event.gameStep < tick) {
                break;
            }
            // A reused game keeps the events of earlier episodes, whose sprites had lower ids.
            if (event.gameStep == tick && event.activeSpriteId >= lowestId) {
                frame.event(event.fromAvatar, event.activeTypeId, event.passiveTypeId, event.activeSpriteId,
                        event.passiveSpriteId, (int) event.position.x, (int) event.position.y);
            }
        }
    }
}
