package dev.ebb.tools.diff;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** Half of a SHA-256. The hash of a set is the sum of its members' hashes, so that their order makes no difference. */
record Hash128(long high, long low) {
    static final Hash128 ZERO = new Hash128(0, 0);

    static Hash128 read(DataInput input) throws IOException {
        return new Hash128(input.readLong(), input.readLong());
    }

    Hash128 plus(Hash128 other) {
        return new Hash128(high + other.high, low + other.low);
    }

    void write(DataOutput output) throws IOException {
        output.writeLong(high);
        output.writeLong(low);
    }
}
