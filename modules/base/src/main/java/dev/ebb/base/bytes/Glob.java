package dev.ebb.base.bytes;

/**
 * Redis's patterns: {@code *}, {@code ?}, {@code [a-z]}, {@code [^abc]} and a backslash to escape.
 *
 * <p>Only the latest star is ever retried, so no pattern takes exponential time or any stack.
 */
public final class Glob {
    private static final int MISMATCH = -1;

    private final Slice pattern;
    private final boolean ignoresCase;

    private Glob(Slice pattern, boolean ignoresCase) {
        this.pattern = pattern;
        this.ignoresCase = ignoresCase;
    }

    public static Glob of(Slice pattern) {
        return new Glob(pattern.copy(), false);
    }

    /** For one use, which needs no copy of the pattern. */
    public static boolean isMatch(Slice pattern, Slice text) {
        return new Glob(pattern, false).matches(text);
    }

    public static Glob ignoringCase(Slice pattern) {
        return new Glob(pattern.copy(), true);
    }

    public boolean matches(Slice text) {
        int at = 0;
        int next = 0;
        int afterStar = MISMATCH;
        int starEnd = 0;
        while (next < text.length()) {
            if (isStar(at)) {
                afterStar = ++at;
                if (at == pattern.length()) {
                    return true;
                }
                starEnd = firstCandidate(afterStar, text, next);
                next = starEnd;
                continue;
            }
            at = at < pattern.length() ? matchOne(at, letter(text, next++)) : MISMATCH;
            if (at == MISMATCH) {
                if (afterStar == MISMATCH) {
                    return false;
                }
                at = afterStar;
                starEnd = firstCandidate(afterStar, text, starEnd + 1);
                next = starEnd;
            }
        }
        while (isStar(at)) {
            at++;
        }
        return at == pattern.length();
    }

    /** Skips the text at which the pattern cannot go on after a star. Trying each letter took a third of a KEYS. */
    private int firstCandidate(int afterStar, Slice text, int from) {
        byte token = pattern.byteAt(afterStar);
        boolean isLiteral = token != '*' && token != '?' && token != '[' && token != '\\';
        return isLiteral && !ignoresCase ? text.indexOrEnd(token, from) : from;
    }

    private boolean isStar(int at) {
        return at < pattern.length() && pattern.byteAt(at) == '*';
    }

    /** Returns where the pattern goes on after matching the letter. */
    private int matchOne(int at, int letter) {
        byte token = pattern.byteAt(at);
        if (token == '[') {
            return matchClass(at + 1, letter);
        }
        int literal = token == '\\' && at + 1 < pattern.length() ? at + 1 : at;
        return token == '?' || letter(pattern, literal) == letter ? literal + 1 : MISMATCH;
    }

    private int matchClass(int from, int letter) {
        int end = pattern.length();
        boolean negated = from < end && pattern.byteAt(from) == '^';
        boolean found = false;
        int at = negated ? from + 1 : from;
        for (; at < end && pattern.byteAt(at) != ']'; at++) {
            if (pattern.byteAt(at) == '\\' && at + 1 < end) {
                found |= letter(pattern, ++at) == letter;
            } else if (at + 2 < end && pattern.byteAt(at + 1) == '-') {
                int one = letter(pattern, at);
                int other = letter(pattern, at + 2);
                found |= letter >= Math.min(one, other) && letter <= Math.max(one, other);
                at += 2;
            } else {
                found |= letter(pattern, at) == letter;
            }
        }
        return found == negated ? MISMATCH : Math.min(at + 1, end);
    }

    private int letter(Slice bytes, int at) {
        return ignoresCase ? bytes.lowerCaseAt(at) : bytes.unsignedAt(at);
    }

    @Override
    public String toString() {
        return pattern.toString();
    }
}
