package dev.ebb.server.tls;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/**
 * One element of ASN.1's binary form, in which keys are stored.
 *
 * <pre>
 * | tag | length below 128                   | content
 * | tag | 0x80 + n | n bytes of length, high first | content
 * </pre>
 *
 * Malformed bytes end in {@link IllegalArgumentException}.
 */
final class Der {
    static final int INTEGER = 0x02;
    static final int OCTETS = 0x04;
    static final int SEQUENCE = 0x30;

    private static final int LONG_FORM = 0x80;

    private final int tag;
    private final byte[] content;

    Der(int tag, byte[] content) {
        this.tag = tag;
        this.content = content;
    }

    static Der parse(byte[] bytes) {
        return new Der(SEQUENCE, bytes).child(0);
    }

    static Der sequence(Der... children) {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        Stream.of(children).forEach(child -> content.writeBytes(child.toBytes()));
        return new Der(SEQUENCE, content.toByteArray());
    }

    byte[] content() {
        return content.clone();
    }

    /** The content, as which an object identifier is compared. */
    String hex() {
        return HexFormat.of().formatHex(content);
    }

    boolean isSequence() {
        return tag == SEQUENCE;
    }

    Der child(int index) {
        List<Der> children = children();
        require(index < children.size());
        return children.get(index);
    }

    List<Der> children() {
        List<Der> children = new ArrayList<>();
        ByteBuffer rest = ByteBuffer.wrap(content);
        while (rest.hasRemaining()) {
            int childTag = next(rest);
            byte[] childContent = new byte[lengthFrom(rest)];
            rest.get(childContent);
            children.add(new Der(childTag, childContent));
        }
        return children;
    }

    byte[] toBytes() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(tag);
        int shift = (Integer.SIZE - 1 - Integer.numberOfLeadingZeros(content.length | 1)) / Byte.SIZE * Byte.SIZE;
        if (content.length >= LONG_FORM) {
            bytes.write(LONG_FORM + 1 + shift / Byte.SIZE);
        }
        for (; shift >= 0; shift -= Byte.SIZE) {
            bytes.write(content.length >> shift);
        }
        bytes.writeBytes(content);
        return bytes.toByteArray();
    }

    private static int lengthFrom(ByteBuffer rest) {
        int first = next(rest);
        int length = first < LONG_FORM ? first : 0;
        require(first - LONG_FORM < Integer.BYTES);
        for (int left = first - LONG_FORM; left > 0; left--) {
            length = length << Byte.SIZE | next(rest);
        }
        require(length <= rest.remaining());
        return length;
    }

    private static int next(ByteBuffer rest) {
        require(rest.hasRemaining());
        return rest.get() & 0xff;
    }

    private static void require(boolean isWellFormed) {
        if (!isWellFormed) {
            throw new IllegalArgumentException("malformed DER");
        }
    }
}
