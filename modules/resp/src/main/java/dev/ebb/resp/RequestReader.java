package dev.ebb.resp;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;

/**
 * Cuts a stream of bytes into requests, whose words are views of the chain that they arrived in.
 *
 * <p>Its owner may read ahead with {@link #next}, {@link #consume} the requests that it ran, and {@link #rewind} to
 * meet the others again. Appending to the chain disturbs no request.
 *
 * <p>Most requests are well formed and lie in one chunk, and are split where they lie. Any other is first checked by a
 * {@link RequestScanner} as it arrives, and gathered into one chunk when it is complete. So a declared length
 * allocates nothing: memory is taken only for bytes that have arrived.
 */
public final class RequestReader {
    private static final int UNUSUAL = -1;
    private static final int MAX_DIGITS = 10;
    private static final long LINE_END = '\r' | '\n' << Byte.SIZE;

    /** What precedes a word's length: the end of the line before, and the mark. */
    private static final long BEFORE_LENGTH = LINE_END | '$' << 16;

    // Of eight bytes that are read at once, those around a length of one digit or two, and what they have to be.
    private static final long ONE_DIGIT_MASK = 0xffff_00_ffffffL;
    private static final long ONE_DIGIT_FRAME = BEFORE_LENGTH | LINE_END << 32;
    private static final long TWO_DIGIT_MASK = 0xffff_0000_ffffffL;
    private static final long TWO_DIGIT_FRAME = BEFORE_LENGTH | LINE_END << 40;

    private final ByteChain input;
    private final RequestScanner scanner;
    private RequestLimits limits = RequestLimits.NONE;

    /** Contiguous bytes of the input, from {@link #windowStart} on. */
    private final Slice window = new Slice();

    private long windowStart;
    private long windowEnd;

    /** The stream position of the input's first byte. The other places count from that byte. */
    private long base;

    private long consumed;
    private long cursor;
    private long number;

    public RequestReader(ByteChain input) {
        this.input = input;
        scanner = new RequestScanner(input);
    }

    /** A reader with a pool of its own, for a tool or a test. */
    public static RequestReader standalone() {
        return new RequestReader(new ByteChain(ChunkPool.standalone(), Purpose.REQUESTS));
    }

    public void limits(RequestLimits newLimits) {
        limits = newLimits;
    }

    /** Where new bytes are appended. Calling this ends the life of every request read so far. */
    public ByteChain input() {
        discardConsumed();
        return input;
    }

    /** Gives back the memory of what has been consumed, and rewinds. It ends the life of every request read so far. */
    public void discardConsumed() {
        if (consumed > 0) {
            input.removeFirst(consumed);
            base += consumed;
            consumed = 0;
        }
        cursor = 0;
        windowEnd = 0;
    }

    /** Drops all input, and gives back its memory. */
    public void clear() {
        consumed = input.size();
        discardConsumed();
        input.clear();
        scanner.reset();
    }

    /** Bytes received and not yet consumed. */
    public long pendingBytes() {
        return input.size() - consumed;
    }

    /** How many bytes have been consumed in all. */
    public long position() {
        return base + consumed;
    }

    /**
     * Reads the next request, if all of it has arrived. A blank line gives a request of no words.
     *
     * @throws ProtocolException again at each call, as the reader stays before the bad bytes
     * @throws MemoryExhaustedException if the request lies in several chunks, and there is no memory to gather it
     */
    public boolean next(Request request) {
        if (cursor == input.size()) {
            return false;
        }
        if (cursor < windowStart || cursor >= windowEnd) {
            moveWindow(input.piece(cursor, Integer.MAX_VALUE, window));
        }
        return (!scanner.hasBegun(base + cursor) && split(request)) || scanAndSplit(request);
    }

    /** Marks this request, and all before it, as done with. */
    public void consume(Request request) {
        consumed = request.endPosition() - base;
    }

    /** Goes back to the first request that has not been consumed. */
    public void rewind() {
        cursor = consumed;
    }

    private boolean scanAndSplit(Request request) {
        int length = scanner.scan(cursor, base + cursor, limits);
        if (length == RequestScanner.INCOMPLETE) {
            return false;
        }
        moveWindow(input.join(cursor, length, window));
        if (!split(request)) {
            request.clear();
            // An array that has passed the scanner and can't be split has a negative count, which means no words.
            if (window.byteAt(0) != '*') {
                splitInline(request);
            }
            request.encoded().wrap(window, 0, 0);
            pass(request, length);
        }
        return true;
    }

    private void moveWindow(Slice fromCursor) {
        windowStart = cursor;
        windowEnd = cursor + fromCursor.length();
    }

    /** Returns false unless the window has a whole, well-formed array at the cursor, within the limits. */
    private boolean split(Request request) {
        int start = (int) (cursor - windowStart);
        int at = readCount(start);
        if (at == UNUSUAL || number > limits.maxWords()) {
            return false;
        }
        request.clear();
        at = splitWords(at - 2, number, request);
        if (at == UNUSUAL || !isLineEnd(at)) {
            return false;
        }
        request.encoded().wrap(window, start, at + 2 - start);
        pass(request, at + 2 - start);
        return true;
    }

    /** Starts at the line end before the first word, and returns where the last word's content ends. */
    private int splitWords(int from, long count, Request request) {
        Slice bytes = window;
        int end = bytes.length();
        long maxBulkBytes = limits.maxBulkBytes();
        int at = from;
        for (long left = count; left > 0; left--) {
            long frame = at <= end - Long.BYTES ? bytes.longAt(at) : 0;
            int first = (int) (frame >>> 24 & 0xff) - '0';
            int second = (int) (frame >>> 32 & 0xff) - '0';
            long length;
            if ((frame & ONE_DIGIT_MASK) == ONE_DIGIT_FRAME && first >= 0 && first <= 9) {
                length = first;
                at += 6;
            } else if ((frame & TWO_DIGIT_MASK) == TWO_DIGIT_FRAME
                    && first > 0
                    && first <= 9
                    && second >= 0
                    && second <= 9) {
                length = first * 10L + second;
                at += 7;
            } else {
                at = isLineEnd(at) ? readHeader(at + 2, '$') : UNUSUAL;
                length = number;
            }
            if (at == UNUSUAL || length > maxBulkBytes || length > end - at) {
                return UNUSUAL;
            }
            request.nextWord().wrap(bytes, at, (int) length);
            at += (int) length;
        }
        return at;
    }

    private void splitInline(Request request) {
        try {
            Words.split(window.part(0, window.length() - 1)).forEach(request::add);
        } catch (IllegalArgumentException e) {
            throw new ProtocolException("unbalanced quotes in request");
        }
    }

    private void pass(Request request, int length) {
        cursor += length;
        request.end(base + cursor);
    }

    private int readCount(int at) {
        long line = at <= window.length() - Long.BYTES ? window.longAt(at) : 0;
        number = (line >>> 8 & 0xff) - '0';
        boolean hasOneDigit = (line & 0xffff_00ffL) == ('*' | LINE_END << 16) && number >= 0 && number <= 9;
        return hasOneDigit ? at + 4 : readHeader(at, '*');
    }

    /** Sets {@link #number} from a line such as {@code $123}, and returns where the next line starts. */
    private int readHeader(int start, char mark) {
        if (start >= window.length() || window.byteAt(start) != mark) {
            return UNUSUAL;
        }
        int first = start + 1;
        int at = first;
        for (number = 0; at < window.length() && at - first < MAX_DIGITS; at++) {
            int digit = window.byteAt(at) - '0';
            boolean followsLeadingZero = at > first && number == 0;
            if (digit < 0 || digit > 9 || followsLeadingZero) {
                break;
            }
            number = 10 * number + digit;
        }
        return at > first && isLineEnd(at) ? at + 2 : UNUSUAL;
    }

    private boolean isLineEnd(long at) {
        return at <= window.length() - 2 && window.littleEndianAt((int) at, 2) == LINE_END;
    }
}
