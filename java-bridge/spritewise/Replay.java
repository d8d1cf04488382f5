package spritewise;

import core.game.Game;
import core.game.StateObservation;
import core.player.AbstractPlayer;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import ontology.Types;
import tools.ElapsedCpuTimer;

/**
 * Plays an action log on the stock engine, with none of the bridge in the way.
 *
 * <p>A log is a header that starts with the seed, then one action a line. A result is the winner's key, the score and the tick.
 */
final class Replay extends AbstractPlayer {
    private static final Pattern RESULT_LINE =
            Pattern.compile("lose\\):(?: Player0:)?(-?\\d+), \\S*Score:([^,]+), timesteps:(\\d+)");

    private final String[] lines;
    private int next = 1;

    private Replay(String[] lines) {
        this.lines = lines;
    }

    /** Never waits. A log that stops, or escapes, before the game ends leaves it undecided. */
    static String quickly(String gameText, String levelText, String log) throws Exception {
        String[] lines = log.split("\n");
        int seed = Integer.parseInt(lines[0].split(" ")[0]);
        Game game = Framework.load(gameText, levelText, seed);
        StateObservation last;
        try {
            last = Framework.run(game, new Replay(lines), seed, false, () -> { });
        } catch (Hosted.Stopped outOfActions) {
            last = game.getObservation();
        }
        return last.getGameWinner().key() + " " + last.getGameScore() + " " + last.getGameTick();
    }

    /** Uses the framework's own replayer, which spends 39 ms on each tick and only prints its result. */
    static String withArcadeMachine(String gameText, String levelText, String log) throws Exception {
        String stockLog = log;
        if (Framework.MODERN && !log.substring(0, log.indexOf('\n')).contains(" ")) {
            // The 2021 replayer wants the result after the seed, and our logs of format version 1 lack it.
            stockLog = log.replaceFirst("\n", " " + quickly(gameText, levelText, log) + "\n");
        }
        Framework.forgetEarlierGames();
        PrintStream console = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        try (Framework.TextFile rules = new Framework.TextFile(gameText);
                Framework.TextFile level = new Framework.TextFile(levelText);
                Framework.TextFile actions = new Framework.TextFile(stockLog)) {
            System.setOut(new PrintStream(printed, true));
            Framework.replayGame(rules.name(), level.name(), actions.name());
        } finally {
            System.setOut(console);
        }
        Matcher result = RESULT_LINE.matcher(printed.toString());
        if (!result.find()) {
            throw new Hosted.Refused("ArcadeMachine.replayGame printed no result: " + printed);
        }
        return result.group(1) + " " + result.group(2) + " " + result.group(3);
    }

    @Override
    public Types.ACTIONS act(StateObservation state, ElapsedCpuTimer timer) {
        if (next == lines.length || Framework.MODERN && lines[next].equals("ACTION_ESCAPE")) {
            throw new Hosted.Stopped();
        }
        return Types.ACTIONS.valueOf(lines[next++]);
    }
}
