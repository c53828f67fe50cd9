package dev.ebb.tools.recovery;

import dev.ebb.base.bytes.Slice;
import dev.ebb.tools.spill.SpillFile;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * A key that is ready for RESTORE.
 *
 * @param deadlineMs the key's own, or 0 for none
 * @param goneMs when nothing is left of it, because it or all of its fields or members have expired
 */
record DumpedKey(int database, Slice key, long deadlineMs, long goneMs, boolean isLock, Slice payload)
        implements SpillFile.Item {
    static DumpedKey read(DataInput input) throws IOException {
        return new DumpedKey(
                input.readInt(),
                SpillFile.readBytes(input),
                input.readLong(),
                input.readLong(),
                input.readBoolean(),
                SpillFile.readBytes(input));
    }

    @Override
    public void write(DataOutput output) throws IOException {
        output.writeInt(database);
        SpillFile.writeBytes(key, output);
        output.writeLong(deadlineMs);
        output.writeLong(goneMs);
        output.writeBoolean(isLock);
        SpillFile.writeBytes(payload, output);
    }
}
