package dev.ebb.sharding.directory;

import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.LineReader;
import java.util.Locale;

/**
 * How far a shard has come with its latest move out. It is for operators, and nothing is decided by it.
 *
 * @param move the move's number, or 0
 * @param keysToSend how many keys the slots held when the copying began
 */
public record ExportProgress(long move, Stage stage, long keysSent, long keysToSend) implements Line.Part {
    public static final ExportProgress NONE = new ExportProgress(0, Stage.STARTING, 0, 0);

    /** The names go over the network, so they never change. */
    public enum Stage {
        /** The target is getting ready. */
        STARTING,
        /** The snapshot is being sent. */
        COPYING,
        /** The writes made since the snapshot are being sent. */
        CATCHING_UP,
        /** Commands on the slots wait. */
        HOLDING,
        /** The source has decided, and the target and the map have yet to follow. */
        ENDING;

        public String word() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    static ExportProgress read(LineReader line) {
        return new ExportProgress(line.number(), line.constant(Stage.class), line.number(), line.number());
    }

    @Override
    public void writeTo(Line line) {
        line.add(move).add(stage).add(keysSent).add(keysToSend);
    }
}
