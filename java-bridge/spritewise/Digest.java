package spritewise;

import core.game.Observation;
import core.game.StateObservation;
import java.util.ArrayList;
import java.util.Map;
import ontology.Types;
import tools.Vector2d;

/** Hashes what an observation shows, so that a search can tell states apart without their frames. */
final class Digest {
    private final long uncounted;
    private final long unplaced;

    /** The masks have a bit for each class to leave out, modulo 64. */
    Digest(long uncounted, long unplaced) {
        this.uncounted = uncounted;
        this.unplaced = unplaced;
    }

    /** "x,y,census,layout", as Python's {@code Result} has them. */
    String of(StateObservation state) {
        int block = state.getBlockSize();
        long census = mix(state.getAvatarType());
        long layout = 0;
        for (Map.Entry<Integer, Integer> held : state.getAvatarResources().entrySet()) {
            census += held.getValue() * mix(-1 - held.getKey());
        }
        ArrayList<Observation>[][] grid = state.getObservationGrid();
        for (int column = 0; column < grid.length; column++) {
            for (int row = 0; row < grid[column].length; row++) {
                ArrayList<Observation> cell = grid[column][row];
                for (int at = 0; at < cell.size(); at++) {
                    Observation seen = cell.get(at);
                    int x = (int) seen.position.x;
                    int y = (int) seen.position.y;
                    // A sprite is listed in every cell that it overlaps.
                    if (x >= column * block && y >= row * block && seen.category != Types.TYPE_AVATAR) {
                        boolean counts = (uncounted >>> seen.itype & 1) == 0 && seen.category != Types.TYPE_FROMAVATAR;
                        boolean stays = (unplaced >>> seen.itype & 1) == 0 && seen.category != Types.TYPE_NPC;
                        census += counts ? mix(seen.itype) : 0;
                        layout += stays ? mix((long) seen.itype << 32 | column << 16 | row) : 0;
                    }
                }
            }
        }
        Vector2d place = state.getAvatarPosition();
        return (int) place.x + "," + (int) place.y + "," + (int) census + "," + (int) layout;
    }

    /** Spreads every bit over the result, so that sums of results seldom collide. */
    static long mix(long value) {
        long mixed = (value + 0x9E3779B97F4A7C15L) * 0xBF58476D1CE4E5B9L;
        mixed = (mixed ^ mixed >>> 31) * 0x94D049BB133111EBL;
        return mixed ^ mixed >>> 32;
    }
}
