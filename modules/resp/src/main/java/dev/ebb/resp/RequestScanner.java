package dev.ebb.resp;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;

/**
 * Checks one request as its bytes arrive, across any number of chunks, and finds its length. It remembers how far it
 * has come, so that a long request isn't scanned anew at every read.
 */
final class RequestScanner {
    static final int INCOMPLETE = -1;

    private static final int MAX_LINE_BYTES = 64 * 1024;
    private static final int MAX_NUMBER_BYTES = 20;

    /** A request has to fit one chunk. */
    private static final long MAX_REQUEST_BYTES = Integer.MAX_VALUE - 16;

    private static final long NOT_A_NUMBER = Long.MIN_VALUE;
    private static final long NONE = -1;

    private final ByteChain input;
    private final Slice piece = new Slice();
    private final Slice numberText = new Slice();
    private final byte[] numberBytes = new byte[MAX_NUMBER_BYTES];
    private long pieceStart;
    private long pieceEnd;
    private long number;

    // The unfinished array: where it starts in the stream, how much of it is checked, and how many words are not.
    private long begunAt = NONE;
    private long checkedBytes;
    private long wordsLeft;

    RequestScanner(ByteChain input) {
        this.input = input;
    }

    /** Whether the request at this stream position was incomplete when it was last scanned. */
    boolean hasBegun(long position) {
        return begunAt == position;
    }

    void reset() {
        begunAt = NONE;
    }

    /**
     * Returns the length of the request that starts here, or {@link #INCOMPLETE}.
     *
     * @param start its place in the input
     * @param position its place in the whole stream
     * @throws ProtocolException as soon as its bytes can't become a request within the limits
     */
    int scan(long start, long position, RequestLimits limits) {
        pieceEnd = 0;
        if (!hasBegun(position)) {
            if (byteAt(start) != '*') {
                return scanInline(start);
            }
            long firstWord = readCount(start + 1, limits);
            if (firstWord == INCOMPLETE) {
                return INCOMPLETE;
            }
            begunAt = position;
            checkedBytes = firstWord - start;
            wordsLeft = number;
        }
        for (; wordsLeft > 0; wordsLeft--) {
            long end = readWord(start + checkedBytes, limits);
            if (end == INCOMPLETE) {
                return INCOMPLETE;
            }
            if (end - start > MAX_REQUEST_BYTES) {
                throw new ProtocolException("too big request");
            }
            checkedBytes = end - start;
        }
        reset();
        return (int) checkedBytes;
    }

    private int scanInline(long start) {
        long end = find(start, '\n');
        if (end == INCOMPLETE && input.size() - start > MAX_LINE_BYTES) {
            throw new ProtocolException("too big inline request");
        }
        return end == INCOMPLETE ? INCOMPLETE : (int) (end + 1 - start);
    }

    private long readCount(long from, RequestLimits limits) {
        long next = readNumber(from, "mbulk");
        if (next != INCOMPLETE && (number == NOT_A_NUMBER || number > Integer.MAX_VALUE)) {
            throw new ProtocolException("invalid multibulk length");
        }
        if (next != INCOMPLETE && number > limits.maxWords()) {
            throw new ProtocolException(limits.prefix() + " multibulk length");
        }
        return next;
    }

    /** Returns where the word ends. */
    private long readWord(long at, RequestLimits limits) {
        if (at == input.size()) {
            return INCOMPLETE;
        }
        if (byteAt(at) != '$') {
            throw new ProtocolException("expected '$', got '" + (char) (byteAt(at) & 0xff) + "'");
        }
        long content = readNumber(at + 1, "bulk");
        if (content != INCOMPLETE && (number < 0 || number > limits.maxBulkBytes())) {
            throw new ProtocolException((number < 0 ? "invalid" : limits.prefix()) + " bulk length");
        }
        if (content == INCOMPLETE || number > input.size() - content - 2) {
            return INCOMPLETE;
        }
        if (!isLineEnd(content + number)) {
            throw new ProtocolException("invalid CRLF in request");
        }
        return content + number + 2;
    }

    /** Sets {@link #number} from a header's line, and returns where the next line starts. */
    private long readNumber(long from, String what) {
        long end = find(from, '\r');
        if (end == INCOMPLETE && input.size() - from > MAX_LINE_BYTES) {
            throw new ProtocolException("too big " + what + " count string");
        }
        if (end == INCOMPLETE || end + 1 == input.size()) {
            return INCOMPLETE;
        }
        number = NOT_A_NUMBER;
        int length = (int) (end - from);
        if (length <= MAX_NUMBER_BYTES && isLineEnd(end)) {
            for (int i = 0; i < length; i++) {
                numberBytes[i] = byteAt(from + i);
            }
            number = Numbers.parseOrMin(numberText.wrap(numberBytes, 0, length));
        }
        return end + 2;
    }

    /** Looks no further than a line may reach, so that the limit doesn't depend on how the bytes arrived. */
    private long find(long from, char wanted) {
        long end = Math.min(input.size(), from + MAX_LINE_BYTES + 1);
        for (long at = from; at < end; at++) {
            if (byteAt(at) == wanted) {
                return at;
            }
        }
        return INCOMPLETE;
    }

    private boolean isLineEnd(long at) {
        return byteAt(at) == '\r' && byteAt(at + 1) == '\n';
    }

    private byte byteAt(long at) {
        if (at < pieceStart || at >= pieceEnd) {
            pieceStart = at;
            pieceEnd = at + input.piece(at, Integer.MAX_VALUE, piece).length();
        }
        return piece.byteAt((int) (at - pieceStart));
    }
}
