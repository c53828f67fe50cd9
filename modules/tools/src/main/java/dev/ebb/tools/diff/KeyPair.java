package dev.ebb.tools.diff;

import dev.ebb.tools.spill.SpillFile;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What each side was last seen to hold under one name. Null stands for no key.
 *
 * @param changedMs how long after the start of the {@link Rechecks} either side was last seen to change, or 0
 */
record KeyPair(
        KeyName name, @Nullable Fingerprint a, @Nullable Fingerprint b, long changedMs) implements SpillFile.Item {
    static KeyPair read(DataInput input) throws IOException {
        KeyName name = new KeyName(input.readInt(), SpillFile.readBytes(input));
        return new KeyPair(name, readSide(input), readSide(input), input.readLong());
    }

    @Override
    public void write(DataOutput output) throws IOException {
        output.writeInt(name.database());
        SpillFile.writeBytes(name.key(), output);
        writeSide(a, output);
        writeSide(b, output);
        output.writeLong(changedMs);
    }

    /** Joins two sightings of the name. If a SCAN has shown the key twice, the later one counts. */
    KeyPair with(KeyPair later) {
        return new KeyPair(name, later.a == null ? a : later.a, later.b == null ? b : later.b, changedMs);
    }

    KeyPair asOf(long nowMs) {
        return new KeyPair(name, a == null ? null : a.asOf(nowMs), b == null ? null : b.asOf(nowMs), changedMs);
    }

    boolean agrees() {
        return Objects.equals(a, b);
    }

    Set<Mismatch> mismatches() {
        if (a == null) {
            return b == null ? Set.of() : Set.of(Mismatch.ONLY_IN_B);
        }
        return b == null ? Set.of(Mismatch.ONLY_IN_A) : a.mismatchesWith(b);
    }

    private static @Nullable Fingerprint readSide(DataInput input) throws IOException {
        return input.readBoolean() ? Fingerprint.read(input) : null;
    }

    private static void writeSide(@Nullable Fingerprint side, DataOutput output) throws IOException {
        output.writeBoolean(side != null);
        if (side != null) {
            side.write(output);
        }
    }
}
