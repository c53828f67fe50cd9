package dev.ebb.commands.digest;

import dev.ebb.base.bytes.Slice;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Twenty bytes that sum up strings with SHA-1, in their order or regardless of it. With nothing in it, it is zero. */
public final class Digest {
    private final MessageDigest sha1;
    private final byte[] state;

    Digest() {
        this(newSha1());
    }

    private Digest(MessageDigest sha1) {
        this.sha1 = sha1;
        state = new byte[sha1.getDigestLength()];
    }

    /** The plain SHA-1 of some bytes, in hexadecimal. */
    public static String sha1Of(Slice bytes) {
        return new Digest().include(bytes).toHex();
    }

    /** An empty digest, for a part that will be {@link #include included} in this one. */
    Digest newPart() {
        return new Digest(sha1);
    }

    /** Takes in a member of a set: their order makes no difference. */
    Digest include(Slice bytes) {
        sha1.update(bytes.asByteBuffer());
        byte[] hash = sha1.digest();
        for (int i = 0; i < state.length; i++) {
            state[i] ^= hash[i];
        }
        return this;
    }

    Digest include(Digest part) {
        return include(Slice.of(part.state));
    }

    /** Takes in the next of a sequence. */
    Digest append(Slice bytes) {
        include(bytes);
        System.arraycopy(sha1.digest(state), 0, state, 0, state.length);
        return this;
    }

    Digest append(int number) {
        return append(Slice.of(ByteBuffer.allocate(Integer.BYTES).putInt(number).array()));
    }

    public String toHex() {
        return HexFormat.of().formatHex(state);
    }

    private static MessageDigest newSha1() {
        try {
            return MessageDigest.getInstance("SHA-1");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-1", e);
        }
    }
}
