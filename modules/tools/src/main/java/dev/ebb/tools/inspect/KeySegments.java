package dev.ebb.tools.inspect;

import dev.ebb.base.bytes.Slice;

/**
 * Cuts a key's name into the segments by which {@link PrefixTree} groups it. A segment ends with its separator.
 *
 * <p>The separator is the colon, which is Redis's convention. In a name without one, it is the first of the other usual
 * separators that appears. The first segment may start with a <i>stem</i>, which is the prefix if the rest varies much.
 *
 * <pre>
 * name               stem    segments
 * session:3f9a               session:
 * user:42:cart               user:  *:  cart
 * tenant7:orders     tenant  7:
 * img|2027|a.png             img|  *|  a.png
 * order1234                  order
 * </pre>
 */
final class KeySegments {
    /** Takes the segments in order. Each is good only during the call. */
    interface Sink {
        void stem(Slice text);

        void segment(Slice text);

        /** For a segment that looks like a number or a hash, and so differs from key to key. */
        void id(byte separator);
    }

    private static final String OTHER_SEPARATORS = "|/#._-=;, ";
    private static final int MAX_SEGMENTS = 5;

    /** Only so much of a name is looked at, which bounds both the time for a key and the size of a prefix. */
    private static final int MAX_NAME_BYTES = 128;

    /** Fewer hexadecimal digits than these may be a word, as in {@code db1} or {@code feed2}. */
    private static final int MIN_HASH_BYTES = 6;

    private final Slice name = new Slice();
    private final Slice part = new Slice();

    /** Gives the sink nothing if the name has no prefix. */
    void split(Slice key, Sink sink) {
        name.wrap(key, 0, Math.min(key.length(), MAX_NAME_BYTES));
        int end = firstSeparator();
        if (end == name.length()) {
            splitNumberedName(sink);
            return;
        }
        int stemEnd = stemEnd(end);
        if (stemEnd >= 0) {
            sink.stem(part.wrap(name, 0, stemEnd));
        }
        int start = Math.max(0, stemEnd);
        sink.segment(part.wrap(name, start, end + 1 - start));
        splitRest(end + 1, name.byteAt(end), sink);
    }

    private void splitRest(int first, byte separator, Sink sink) {
        boolean followsId = false;
        int start = first;
        for (int count = 1; count < MAX_SEGMENTS && start < name.length(); count++) {
            int end = name.indexOrEnd(separator, start);
            boolean isId = isId(start, end);
            if (end == name.length()) {
                // The last segment usually names one thing. After an id, it more likely names a kind of thing.
                if (followsId && !isId) {
                    sink.segment(part.wrap(name, start, end - start));
                }
            } else if (isId) {
                sink.id(separator);
            } else {
                sink.segment(part.wrap(name, start, end + 1 - start));
            }
            followsId = isId;
            start = end + 1;
        }
    }

    /** A name with no separator has a prefix only if it is a word and a number. */
    private void splitNumberedName(Sink sink) {
        int wordEnd = 0;
        while (wordEnd < name.length() && isLetter(name.byteAt(wordEnd))) {
            wordEnd++;
        }
        int numberEnd = wordEnd;
        while (numberEnd < name.length() && isDigit(name.byteAt(numberEnd))) {
            numberEnd++;
        }
        if (wordEnd > 0 && numberEnd > wordEnd && numberEnd == name.length() && !startsWithHash(numberEnd)) {
            sink.segment(part.wrap(name, 0, wordEnd));
        }
    }

    private int firstSeparator() {
        // A leading colon ends no prefix. Django's names begin with one, as in ":1:views".
        int colon = name.indexOrEnd((byte) ':', Math.min(1, name.length()));
        if (colon < name.length()) {
            return colon;
        }
        int at = 0;
        while (at < name.length() && !isOtherSeparator(name.byteAt(at)) && name.byteAt(at) != '}') {
            at++;
        }
        return at;
    }

    /** The stem is what comes before a number, or up to a lesser separator. Gives -1 if there is none. */
    private int stemEnd(int segmentEnd) {
        if (startsWithHash(segmentEnd)) {
            return 0;
        }
        if (name.byteAt(0) == '{') {
            return 1;
        }
        for (int at = 0; at < segmentEnd; at++) {
            if (isDigit(name.byteAt(at))) {
                return at;
            }
            if (isOtherSeparator(name.byteAt(at))) {
                return at + 1;
            }
        }
        return -1;
    }

    private boolean startsWithHash(int end) {
        int at = 0;
        boolean hasDigit = false;
        while (at < end && isHexadecimal(name.byteAt(at))) {
            hasDigit |= isDigit(name.byteAt(at++));
        }
        return hasDigit && at >= MIN_HASH_BYTES && (at == end || !isLetter(name.byteAt(at)));
    }

    /** It has a digit, and is too long for a word such as {@code v2}, or has no letter that is not hexadecimal. */
    private boolean isId(int start, int end) {
        boolean hasDigit = false;
        boolean hasWord = false;
        for (int at = start; at < end; at++) {
            byte next = name.byteAt(at);
            hasDigit |= isDigit(next);
            hasWord |= isLetter(next) && !isHexadecimal(next);
        }
        return hasDigit && (!hasWord || end - start > MIN_HASH_BYTES);
    }

    private static boolean isOtherSeparator(byte next) {
        return OTHER_SEPARATORS.indexOf(next) >= 0;
    }

    private static boolean isDigit(byte next) {
        return next >= '0' && next <= '9';
    }

    private static boolean isLetter(byte next) {
        return (next >= 'a' && next <= 'z') || (next >= 'A' && next <= 'Z');
    }

    private static boolean isHexadecimal(byte next) {
        return isDigit(next) || (next >= 'a' && next <= 'f') || (next >= 'A' && next <= 'F');
    }
}
