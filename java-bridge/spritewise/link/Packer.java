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
 * <p>The layout is little-endian: the score as a double, twelve header integers, then the rows of
 * sprites, events and resources. It travels as Base64 text, which Py4J decodes five times faster than
 * a byte array.
 */
public final class Packer {
    private static final int HEADER = 12;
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
    public int facingX;
    public int facingY;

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
        int length = HEADER + order.length * SPRITE + events.size() * EVENT + resources.size() * 2;
        int[] body = Arrays.copyOf(new int[] {tick, block, columns, rows, outcome, actionBits, lastAction,
            facingX, facingY, order.length, events.size(), resources.size()}, length);
        int at = HEADER;
        for (int index : order) {
            System.arraycopy(sprites, index * SPRITE, body, at, SPRITE);
            at += SPRITE;
        }
        events.sort(EVENT_ORDER);
        append(resources, body, append(events, body, at));
        ByteBuffer bytes = ByteBuffer.allocate(Double.BYTES + length * Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        bytes.putDouble(score).asIntBuffer().put(body);
        return Base64.getEncoder().encodeToString(bytes.array());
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
