package spritewise;

import spritewise.link.Episode;
import spritewise.link.Mailbox;
import spritewise.link.Packer;
import spritewise.link.PythonProcess;
import spritewise.link.Server;

/** A toy for testing the link alone: an avatar whose x is the sum of the actions applied. */
public final class Counter extends Mailbox {
    /** With no argument it serves its parent. Otherwise it starts Python, and plays one episode for each. */
    public static void main(String[] wallCategories) throws Exception {
        if (wallCategories.length == 0) {
            Server.serveParent(new Counter());
        }
        for (String category : wallCategories) {
            Episode episode = PythonProcess.shared().newEpisode(Episode.UNTIMED);
            System.out.println("sum " + run(episode, 5, 3, Integer.parseInt(category), false));
        }
    }

    public void play(int ticks, int walls, double moveMs) {
        Episode episode = new Episode(Episode.limitOf(moveMs));
        post(episode);
        new Thread(() -> run(episode, ticks, walls, 4, true)).start();
    }

    /** Packs rows of five numbers as sprites. */
    public String echo(String numbers) {
        Packer frame = new Packer();
        int[] n = java.util.Arrays.stream(numbers.split(" ")).filter(word -> !word.isEmpty())
                .mapToInt(Integer::parseInt).toArray();
        for (int i = 0; i < n.length; i += 5) {
            frame.sprite(n[i], n[i + 1], n[i + 2], n[i + 3], n[i + 4]);
        }
        return frame.pack();
    }

    public void crash() {
        System.out.println("famous last words");
        Runtime.getRuntime().halt(7);
    }

    private static int run(Episode episode, int ticks, int walls, int category, boolean showEnd) {
        episode.open(frame(0, 0, 0, walls, category).pack(), Episode.UNTIMED);
        int sum = 0;
        int action = 0;
        for (int tick = 0; tick < ticks; tick++) {
            action = episode.ask(frame(tick, sum, action, walls, category).pack(), System.nanoTime());
            sum += action;
        }
        if (showEnd) {
            Packer last = frame(ticks - 1, sum, action, walls, category);
            last.outcome = 1;
            episode.finish(last.pack());
        }
        return sum;
    }

    private static Packer frame(int tick, int sum, int action, int walls, int category) {
        Packer frame = new Packer();
        frame.tick = tick;
        frame.score = -2.5;
        frame.block = 10;
        frame.columns = 30;
        frame.rows = 20;
        frame.lastAction = action;
        frame.headingX = -0.6;
        frame.speed = 0.25;
        frame.edition = 2021;
        frame.health = new int[] {3, 4, 50000};
        frame.allow(4);
        frame.allow(2);
        for (int id = walls; id > 0; id--) {
            frame.sprite(id, 0, category, 10 * id, 10);
        }
        frame.sprite(0, 1, 0, sum, 0);
        frame.event(true, 2, 0, 9, 1, 10, 10);
        frame.event(false, 1, 0, 0, 1, -10, 0);
        frame.resource(5, 3);
        frame.resource(6, 0);
        return frame;
    }
}
