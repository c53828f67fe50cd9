package dev.ebb.tools.diff;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.streams.StreamId;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Hashes a sequence of strings and numbers. Each string follows its length, so "ab", "c" is not "a", "bc". */
final class Hasher {
    private final ByteBuffer number = ByteBuffer.allocate(Long.BYTES);
    private final MessageDigest sha256;

    Hasher() {
        try {
            sha256 = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-256", e);
        }
    }

    Hasher add(long value) {
        sha256.update(number.putLong(0, value).array());
        return this;
    }

    Hasher add(Slice bytes) {
        add(bytes.length());
        sha256.update(bytes.asByteBuffer());
        return this;
    }

    Hasher add(StreamId id) {
        return add(id.ms()).add(id.sequence());
    }

    /** Returns the hash of what was added, and starts afresh. */
    Hash128 finish() {
        ByteBuffer digest = ByteBuffer.wrap(sha256.digest());
        return new Hash128(digest.getLong(), digest.getLong());
    }
}
