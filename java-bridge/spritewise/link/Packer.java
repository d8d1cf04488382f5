package spritewise.link;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;

/**
 * Collects one frame and packs it for {@code spritewise.engines.gvgai.link.unpack}.
 *
 * <p>The layout is little-endian: four doubles, fourteen header integers, then the rows of
 * sprites, events and resources. Py4J's cost is by the byte, so the rows are 16-bit whenever they fit.
 * It travels as Base64 text, which Py4J decodes five times faster than a byte array.
 */
public final class Packer {
    private static final int SPRITE = 5;
    private static final int EVENT = 7;
    private static final Comparator<int[]> EVENT_ORDER = Comparator
            .<int[]>comparingInt(row -> row[0]).thenComparingInt(row -> row[1]).thenComparingInt(row -> row[2]);

    public double score;
    public int tick;
    public int block;
    public int columns;
    public int rows;
    /** -1 while playing, 0 for a loss and 1 for a win. */
    public int outcome = -1;
    public int lastAction;
    public int edition = 2015;
    public double speed;
    public double headingX;
    public double headingY;
    /** The avatar's points, the most that it has had, and its cap. */
    public int[] health = new int[3];

    private int actionBits;
    private int[] sprites = new int[256 * SPRITE];
    private int spriteCount;
    private final List<int[]> events = new ArrayList<>();
    private final List<int[]> resources = new ArrayList<>();

    public void allow(int action) {
        actionBits |= 1 << action;
    }

    /** Sprites may come in any order. Of several with one id, the first is kept. */
    public void sprite(int id, int type, int category, int x, int y) {
        int at = spriteCount++ * SPRITE;
        if (at == sprites.length) {
            sprites = Arrays.copyOf(sprites, 2 * at);
        }
        sprites[at] = id;
        sprites[at + 1] = type;
        sprites[at + 2] = category;
        sprites[at + 3] = x;
        sprites[at + 4] = y;
    }

    public void event(boolean fromAvatar, int activeType, int passiveType, int activeId, int passiveId, int x, int y) {
        events.add(new int[] {fromAvatar ? 1 : 0, activeType, passiveType, activeId, passiveId, x, y});
    }

    /** A count of 0 is left out. */
    public void resource(int type, int count) {
        if (count != 0) {
            resources.add(new int[] {type, count});
        }
    }

    /** The smallest sprite id so far, or the largest integer if there is no sprite. */
    public int lowestId() {
        int lowest = Integer.MAX_VALUE;
        for (int i = 0; i < spriteCount; i++) {
            lowest = Math.min(lowest, sprites[i * SPRITE]);
        }
        return lowest;
    }

    public String pack() {
        int[] order = distinctSpritesById();
        int[] body = new int[order.length * SPRITE + events.size() * EVENT + resources.size() * 2];
        int at = 0;
        for (int index : order) {
            System.arraycopy(sprites, index * SPRITE, body, at, SPRITE);
            at += SPRITE;
        }
        events.sort(EVENT_ORDER);
        append(resources, body, append(events, body, at));
        short[] narrow = narrowed(body);
        int width = narrow == null ? Integer.BYTES : Short.BYTES;
        int[] header = {tick, block, columns, rows, outcome, actionBits, lastAction, edition,
            health[0], health[1], health[2], order.length, events.size(), width};
        ByteBuffer bytes = ByteBuffer.allocate(4 * Double.BYTES + header.length * Integer.BYTES + body.length * width);
        bytes.order(ByteOrder.LITTLE_ENDIAN).putDouble(score).putDouble(speed).putDouble(headingX).putDouble(headingY);
        for (int value : header) {
            bytes.putInt(value);
        }
        if (narrow == null) {
            bytes.asIntBuffer().put(body);
        } else {
            bytes.asShortBuffer().put(narrow);
        }
        return Base64.getEncoder().encodeToString(bytes.array());
    }

    /** The same values in 16 bits, or null if one does not fit. */
    private static short[] narrowed(int[] values) {
        short[] narrow = new short[values.length];
        for (int i = 0; i < values.length; i++) {
            narrow[i] = (short) values[i];
            if (narrow[i] != values[i]) {
                return null;
            }
        }
        return narrow;
    }

    private static int append(List<int[]> table, int[] body, int start) {
        int at = start;
        for (int[] row : table) {
            System.arraycopy(row, 0, body, at, row.length);
            at += row.length;
        }
        return at;
    }

    private int[] distinctSpritesById() {
        long[] keys = new long[spriteCount];
        for (int i = 0; i < spriteCount; i++) {
            keys[i] = (long) sprites[i * SPRITE] << 32 | i;
        }
        Arrays.sort(keys);
        int[] order = new int[spriteCount];
        int kept = 0;
        for (int i = 0; i < spriteCount; i++) {
            if (i == 0 || keys[i] >> 32 != keys[i - 1] >> 32) {
                order[kept++] = (int) keys[i];
            }
        }
        return Arrays.copyOf(order, kept);
    }
}
