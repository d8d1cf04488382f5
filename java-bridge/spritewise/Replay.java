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
 * <p>A log is the seed, then one action a line. A result is the winner's key, the score and the tick.
 */
final class Replay extends AbstractPlayer {
    private static final Pattern RESULT_LINE =
            Pattern.compile("lose\\):(?: Player0:)?(-?\\d+), \\S*Score:([^,]+), timesteps:(\\d+)");

    private final String[] lines;
    private int next = 1;

    private Replay(String[] lines) {
        this.lines = lines;
    }

    /** Never waits. A log that stops before the game does leaves it undecided. */
    static String quickly(String gameText, String levelText, String log) throws Exception {
        String[] lines = log.split("\n");
        int seed = Integer.parseInt(lines[0].split(" ")[0]);
        Game game = Framework.load(gameText, levelText, seed);
        StateObservation last;
        try {
            last = Framework.run(game, new Replay(lines), seed, false);
        } catch (Hosted.Stopped outOfActions) {
            last = game.getObservation();
        }
        return last.getGameWinner().key() + " " + last.getGameScore() + " " + last.getGameTick();
    }

    /** Uses the framework's own replayer, which spends 39 ms on each tick and only prints its result. */
    static String withArcadeMachine(String gameText, String levelText, String log) throws Exception {
        Framework.limitMoves(40, 50);
        // The 2021 replayer wants the expected result after the seed, though it only prints it.
        String header = log.split("\\s", 2)[0] + (Framework.MODERN ? " 0 0 0" : "");
        String stockLog = header + log.substring(log.indexOf('\n'));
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
        if (next == lines.length) {
            throw new Hosted.Stopped();
        }
        return Types.ACTIONS.valueOf(lines[next++]);
    }
}
