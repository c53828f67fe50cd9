package dev.ebb.resp;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a stream of bytes into requests, without copying them.
 *
 * <p>Its owner may read ahead with {@link #next}, {@link #consume} the requests that it ran, and {@link #rewind} to
 * meet the others again. A declared length allocates nothing: the buffer grows only as bytes arrive.
 */
public final class RequestReader {
    private static final int MAX_LINE_BYTES = 64 * 1024;
    private static final int INCOMPLETE = -1;

    private final ByteSink buffer = new ByteSink();
    private RequestLimits limits = RequestLimits.NONE;

    /** The stream position of the buffer's first byte. */
    private long base;

    private int consumed;
    private int cursor;
    private long number;

    // How far an unfinished request has been checked, so that a long one isn't scanned anew at every read.
    private long partialStart = -1;
    private int partialBytes;
    private long partialWordsLeft;

    public void limits(RequestLimits newLimits) {
        limits = newLimits;
    }

    /** Where new bytes are appended. Calling this ends the life of every request read so far. */
    public ByteSink input() {
        if (consumed > 0) {
            buffer.removeFirst(consumed);
            base += consumed;
            consumed = 0;
        }
        cursor = 0;
        return buffer;
    }

    /** Bytes received and not yet consumed. */
    public int pendingBytes() {
        return buffer.size() - consumed;
    }

    /** How many bytes have been consumed in all. */
    public long position() {
        return base + consumed;
    }

    /**
     * Reads the next request, if all of it has arrived. A blank line gives a request of no words.
     *
     * @throws ProtocolException again at each call, as the reader stays before the bad bytes
     */
    public boolean next(Request request) {
        if (cursor == buffer.size()) {
            return false;
        }
        request.clear();
        byte[] bytes = buffer.array();
        boolean inline = bytes[cursor] != '*';
        int end = inline ? readInline(bytes, request) : readArray(bytes, request);
        if (end == INCOMPLETE) {
            return false;
        }
        request.encoded().wrap(bytes, cursor, inline ? 0 : end - cursor);
        request.end(base + end);
        cursor = end;
        return true;
    }

    /** Marks this request, and all before it, as done with. */
    public void consume(Request request) {
        consumed = (int) (request.endPosition() - base);
    }

    /** Goes back to the first request that has not been consumed. */
    public void rewind() {
        cursor = consumed;
    }

    private int readArray(byte[] bytes, Request request) {
        if (partialStart == base + cursor
                && readWords(bytes, cursor + partialBytes, partialWordsLeft, null) == INCOMPLETE) {
            return INCOMPLETE;
        }
        int at = readNumber(bytes, cursor + 1, "mbulk");
        if (at == INCOMPLETE) {
            return INCOMPLETE;
        }
        if (number == Long.MIN_VALUE || number > Integer.MAX_VALUE) {
            throw new ProtocolException("invalid multibulk length");
        }
        if (number > limits.maxWords()) {
            throw new ProtocolException(limits.prefix() + " multibulk length");
        }
        return readWords(bytes, at, number, request);
    }

    private int readWords(byte[] bytes, int from, long count, @Nullable Request request) {
        int at = from;
        int size = buffer.size();
        for (long left = count; left > 0; left--) {
            int start = at == size ? INCOMPLETE : readBulkHeader(bytes, at);
            if (start == INCOMPLETE || number > size - start - 2) {
                partialStart = base + cursor;
                partialBytes = at - cursor;
                partialWordsLeft = left;
                return INCOMPLETE;
            }
            int end = start + (int) number;
            if (bytes[end] != '\r' || bytes[end + 1] != '\n') {
                throw new ProtocolException("invalid CRLF in request");
            }
            if (request != null) {
                request.nextWord().wrap(bytes, start, end - start);
            }
            at = end + 2;
        }
        return at;
    }

    private int readBulkHeader(byte[] bytes, int at) {
        if (bytes[at] != '$') {
            throw new ProtocolException("expected '$', got '" + (char) (bytes[at] & 0xff) + "'");
        }
        int start = readNumber(bytes, at + 1, "bulk");
        if (start != INCOMPLETE && (number < 0 || number > limits.maxBulkBytes())) {
            throw new ProtocolException((number < 0 ? "invalid" : limits.prefix()) + " bulk length");
        }
        return start;
    }

    /** Sets {@link #number} from a header's line, and returns where the next line starts. */
    private int readNumber(byte[] bytes, int from, String what) {
        if (from + 3 < buffer.size()) {
            int first = bytes[from] - '0';
            int second = bytes[from + 1] - '0';
            if (first > 0 && first <= 9) {
                if (isLineEnd(bytes, from + 1)) {
                    number = first;
                    return from + 3;
                }
                if (second >= 0 && second <= 9 && isLineEnd(bytes, from + 2)) {
                    number = first * 10L + second;
                    return from + 4;
                }
            }
        }
        return readLongNumber(bytes, from, what);
    }

    private int readLongNumber(byte[] bytes, int from, String what) {
        int end = find(bytes, from, '\r');
        if (end == INCOMPLETE && buffer.size() - from > MAX_LINE_BYTES) {
            throw new ProtocolException("too big " + what + " count string");
        }
        if (end == INCOMPLETE || end + 1 == buffer.size()) {
            return INCOMPLETE;
        }
        number = isLineEnd(bytes, end) ? Numbers.parseOrMin(new Slice().wrap(bytes, from, end - from)) : Long.MIN_VALUE;
        return end + 2;
    }

    private int readInline(byte[] bytes, Request request) {
        int end = find(bytes, cursor, '\n');
        if (end == INCOMPLETE) {
            if (buffer.size() - cursor > MAX_LINE_BYTES) {
                throw new ProtocolException("too big inline request");
            }
            return INCOMPLETE;
        }
        try {
            Words.split(new Slice().wrap(bytes, cursor, end - cursor)).forEach(request::add);
        } catch (IllegalArgumentException e) {
            throw new ProtocolException("unbalanced quotes in request");
        }
        return end + 1;
    }

    /** Looks no further than a line may reach, so that the limit doesn't depend on how the bytes arrived. */
    private int find(byte[] bytes, int from, char wanted) {
        int end = from + Math.min(buffer.size() - from, MAX_LINE_BYTES + 1);
        for (int at = from; at < end; at++) {
            if (bytes[at] == wanted) {
                return at;
            }
        }
        return INCOMPLETE;
    }

    private static boolean isLineEnd(byte[] bytes, int at) {
        return bytes[at] == '\r' && bytes[at + 1] == '\n';
    }
}
