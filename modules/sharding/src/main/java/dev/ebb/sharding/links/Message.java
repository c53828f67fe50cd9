package dev.ebb.sharding.links;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ebb.base.bytes.Slice;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.LineReader;
import java.util.Arrays;

/**
 * A call between shards, as it arrives. On the wire it is a {@link Line}, a line feed, and a payload of any bytes.
 *
 * @param words the line's words. {@link ShardLinks} reads the envelope first, so a handler gets only those that follow
 *     it.
 */
public record Message(LineReader words, Slice payload) {
    static byte[] encode(Line envelope, Line words, Slice payload) {
        byte[] head = (envelope + " " + words + "\n").getBytes(US_ASCII);
        byte[] bytes = Arrays.copyOf(head, head.length + payload.length());
        payload.copyTo(bytes, head.length);
        return bytes;
    }

    static Message decode(byte[] bytes) {
        int end = 0;
        while (end < bytes.length && bytes[end] != '\n') {
            end++;
        }
        int start = Math.min(end + 1, bytes.length);
        return new Message(
                new LineReader(new String(bytes, 0, end, US_ASCII)),
                new Slice().wrap(bytes, start, bytes.length - start));
    }
}
