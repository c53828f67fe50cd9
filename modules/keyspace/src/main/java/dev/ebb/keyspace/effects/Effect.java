package dev.ebb.keyspace.effects;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ebb.base.bytes.Slice;
import dev.ebb.resp.RespWriter;

/** A command on its way into the stream. It ends when the next begins; with no consumer it ignores its words. */
public final class Effect {
    private static final byte[] HEADER = "*0\r\n".getBytes(US_ASCII);
    private static final int CLOSED = -1;

    private final RespWriter bytes;
    private int start = CLOSED;
    private int words;

    Effect(RespWriter bytes) {
        this.bytes = bytes;
    }

    public Effect word(Slice word) {
        if (start != CLOSED) {
            bytes.bulk(word);
            words++;
        }
        return this;
    }

    public Effect word(String word) {
        return start == CLOSED ? this : word(Slice.of(word));
    }

    public Effect word(long number) {
        if (start != CLOSED) {
            bytes.bulk(number);
            words++;
        }
        return this;
    }

    void open() {
        start = bytes.size();
        words = 0;
        bytes.append(HEADER);
    }

    void abandon() {
        bytes.truncate(start);
        start = CLOSED;
    }

    boolean isOpen() {
        return start != CLOSED;
    }

    void close() {
        if (start == CLOSED) {
            return;
        }
        bytes.array()[start + 1] = (byte) ('0' + words % 10);
        if (words >= 10) {
            bytes.insert(start + 1, Slice.of(words / 10).toBytes());
        }
        start = CLOSED;
    }
}
