package dev.ebb.commands.streams;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.keyspace.streams.StreamId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ways in which commands spell entry ids. */
final class Ids {
    private static final int MAX_WIDTH = 127;
    private static final long MAX_SEQUENCE = StreamId.MAX.sequence();

    private Ids() {}

    /** {@code ms-sequence}, or {@code ms} for its first sequence. */
    static StreamId exact(Slice word) {
        return valid(parse(word, 0));
    }

    static @Nullable StreamId exactOrNull(Slice word) {
        return parse(word, 0);
    }

    /** Checks all the words from an index on. */
    static List<StreamId> allFrom(Call call, int index) {
        return allFrom(call, index, call.size() - index);
    }

    static List<StreamId> allFrom(Call call, int index, int count) {
        return call.wordsFrom(index).stream().limit(count).map(Ids::exact).toList();
    }

    /** An id, or {@code -} or {@code +} for the least or the greatest. */
    static StreamId bound(Slice word) {
        return bound(word, 0);
    }

    /** The first id of a range. A bracket before the word leaves it out. */
    static StreamId low(Slice word) {
        if (!isExclusive(word)) {
            return bound(word);
        }
        StreamId id = exact(word.part(1, word.length() - 1));
        if (id.equals(StreamId.MAX)) {
            throw Errors.of("invalid start ID for the interval");
        }
        return id.next();
    }

    /** The last id of a range, where {@code ms} alone stands for its last sequence. */
    static StreamId high(Slice word) {
        if (!isExclusive(word)) {
            return bound(word, MAX_SEQUENCE);
        }
        StreamId id = valid(parse(word.part(1, word.length() - 1), MAX_SEQUENCE));
        if (id.equals(StreamId.MIN)) {
            throw Errors.of("invalid end ID for the interval");
        }
        return id.previous();
    }

    private static boolean isExclusive(Slice word) {
        return word.length() > 1 && word.byteAt(0) == '(';
    }

    private static StreamId bound(Slice word, long missingSequence) {
        if (word.is("-")) {
            return StreamId.MIN;
        }
        return word.is("+") ? StreamId.MAX : valid(parse(word, missingSequence));
    }

    private static StreamId valid(@Nullable StreamId id) {
        if (id == null) {
            throw Errors.of("Invalid stream ID specified as stream command argument");
        }
        return id;
    }

    private static @Nullable StreamId parse(Slice word, long missingSequence) {
        if (word.length() > MAX_WIDTH) {
            return null;
        }
        int dash = word.indexOrEnd((byte) '-', 0);
        try {
            long ms = half(word.part(0, dash));
            boolean hasSequence = dash < word.length();
            return new StreamId(
                    ms, hasSequence ? half(word.part(dash + 1, word.length() - dash - 1)) : missingSequence);
        } catch (NumberFormatException e) {
            return null;
        }
    }

    /** Only a number that is spelt unusually, or is too large for a signed long, is read by way of a string. */
    private static long half(Slice digits) {
        long plain = Numbers.parseOrMin(digits);
        return plain >= 0 ? plain : Long.parseUnsignedLong(new String(digits.toBytes(), ISO_8859_1).stripLeading());
    }
}
