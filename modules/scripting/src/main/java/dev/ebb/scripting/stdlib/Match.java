package dev.ebb.scripting.stdlib;

import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.ScriptError;
import java.util.Arrays;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** Matches a Lua pattern against a string, by backtracking. Every attempt is a step, so a runaway can be killed. */
final class Match {
    private static final int FAILED = -1;
    private static final int MAX_CAPTURES = 32;
    private static final int MAX_DEPTH = 200;
    // Markers that are stored in place of a capture's end position.
    private static final int OPEN = -1;
    private static final int POSITION = -2;

    private final LuaString subject;
    private final LuaString pattern;
    private final boolean isAnchored;
    private final Meter meter;
    private final int[] captureStarts;
    private final int[] captureEnds;
    private int captureCount;
    private int depth;
    private int start;
    private int end;
    private int resumeAt;

    Match(LuaString subject, LuaString pattern, boolean mayAnchor, Meter meter) {
        this.subject = subject;
        this.pattern = pattern;
        this.meter = meter;
        // Each capture takes at least a byte of the pattern.
        captureStarts = new int[Math.min(MAX_CAPTURES, pattern.length())];
        captureEnds = new int[captureStarts.length];
        isAnchored = mayAnchor && symbol(0) == '^';
    }

    boolean find(int from) {
        for (start = from; start <= subject.length(); start++) {
            captureCount = 0;
            depth = 0;
            end = attempt(start, isAnchored ? 1 : 0);
            if (end != FAILED || isAnchored) {
                return end != FAILED;
            }
        }
        return false;
    }

    /** Searches on from the end of the last match. After an empty match it skips a byte, so that it makes progress. */
    boolean findNext() {
        boolean found = find(resumeAt);
        resumeAt = found && !isAnchored ? Math.max(end, start + 1) : Integer.MAX_VALUE;
        return found;
    }

    int start() {
        return start;
    }

    int end() {
        return end;
    }

    LuaString whole() {
        return subject.substring(start, end);
    }

    Varargs captures() {
        LuaValue[] values = new LuaValue[captureCount];
        Arrays.setAll(values, this::capture);
        return LuaValue.varargsOf(values);
    }

    Varargs capturesOrWhole() {
        return captureCount == 0 ? whole() : captures();
    }

    private LuaValue capture(int index) {
        if (captureEnds[index] == OPEN) {
            throw ScriptError.of("unfinished capture");
        }
        if (captureEnds[index] == POSITION) {
            return LuaValue.valueOf(captureStarts[index] + 1);
        }
        meter.charge(captureEnds[index] - captureStarts[index]);
        return subject.substring(captureStarts[index], captureEnds[index]);
    }

    /**
     * Matches the pattern from index {@code item} against the subject from index {@code at}, and returns where the
     * match ends.
     */
    private int attempt(int at, int item) {
        if (++depth > MAX_DEPTH) {
            throw ScriptError.of("pattern too complex");
        }
        int matchEnd = matchItems(at, item);
        depth--;
        return matchEnd;
    }

    private int matchItems(int from, int firstItem) {
        int at = from;
        int item = firstItem;
        while (at != FAILED && item < pattern.length()) {
            meter.step();
            int first = symbol(item);
            int escaped = first == '%' ? symbol(item + 1) : 0;
            if (first == '(' || first == ')') {
                return first == '(' ? openCapture(at, item + 1) : closeCapture(at, item + 1);
            } else if (first == '$' && item + 1 == pattern.length()) {
                return at == subject.length() ? at : FAILED;
            } else if (escaped == 'b') {
                at = balanced(at, item + 2);
                item += 4;
            } else if (escaped == 'f') {
                at = isFrontier(at, item + 2) ? at : FAILED;
                item = endOfClass(item + 2);
            } else if (escaped >= '0' && escaped <= '9') {
                at = repeatCapture(at, escaped - '1');
                item += 2;
            } else {
                int next = endOfClass(item);
                if (isQuantifier(symbol(next))) {
                    return repeat(at, item, next);
                }
                at = fits(at, item, next) ? at + 1 : FAILED;
                item = next;
            }
        }
        return at;
    }

    private static boolean isQuantifier(int symbol) {
        return symbol == '?' || symbol == '*' || symbol == '+' || symbol == '-';
    }

    private int repeat(int from, int item, int quantifier) {
        int kind = symbol(quantifier);
        int at = from;
        if (kind == '-') {
            int matchEnd = attempt(at, quantifier + 1);
            while (matchEnd == FAILED && fits(at, item, quantifier)) {
                matchEnd = attempt(++at, quantifier + 1);
            }
            return matchEnd;
        }
        while ((kind != '?' || at == from) && fits(at, item, quantifier)) {
            meter.step();
            at++;
        }
        int matchEnd = FAILED;
        for (int shortest = kind == '+' ? from + 1 : from; matchEnd == FAILED && at >= shortest; at--) {
            matchEnd = attempt(at, quantifier + 1);
        }
        return matchEnd;
    }

    private int openCapture(int at, int item) {
        if (captureCount == MAX_CAPTURES) {
            throw ScriptError.of("too many captures");
        }
        boolean isPosition = symbol(item) == ')';
        captureStarts[captureCount] = at;
        captureEnds[captureCount++] = isPosition ? POSITION : OPEN;
        int matchEnd = attempt(at, isPosition ? item + 1 : item);
        if (matchEnd == FAILED) {
            captureCount--;
        }
        return matchEnd;
    }

    private int closeCapture(int at, int item) {
        for (int index = captureCount - 1; index >= 0; index--) {
            if (captureEnds[index] == OPEN) {
                captureEnds[index] = at;
                int matchEnd = attempt(at, item);
                captureEnds[index] = matchEnd == FAILED ? OPEN : at;
                return matchEnd;
            }
        }
        throw ScriptError.of("invalid pattern capture");
    }

    private int repeatCapture(int at, int index) {
        if (index < 0 || index >= captureCount || captureEnds[index] == OPEN) {
            throw ScriptError.of("invalid capture index");
        }
        int length = captureEnds[index] - captureStarts[index];
        boolean isSame = length >= 0
                && length <= subject.length() - at
                && LuaString.equals(subject, captureStarts[index], subject, at, length);
        return isSame ? at + length : FAILED;
    }

    private int balanced(int from, int pair) {
        if (pair + 1 >= pattern.length()) {
            throw ScriptError.of("unbalanced pattern");
        }
        if (from == subject.length() || subject.luaByte(from) != symbol(pair)) {
            return FAILED;
        }
        int open = 1;
        for (int at = from + 1; at < subject.length(); at++) {
            meter.step();
            if (subject.luaByte(at) == symbol(pair + 1)) {
                open--;
            } else if (subject.luaByte(at) == symbol(pair)) {
                open++;
            }
            if (open == 0) {
                return at + 1;
            }
        }
        return FAILED;
    }

    private boolean isFrontier(int at, int set) {
        if (symbol(set) != '[') {
            throw ScriptError.of("missing '[' after '%f' in pattern");
        }
        int close = endOfClass(set) - 1;
        return !isInSet(at == 0 ? 0 : subject.luaByte(at - 1), set, close)
                && isInSet(at == subject.length() ? 0 : subject.luaByte(at), set, close);
    }

    private int endOfClass(int item) {
        if (symbol(item) == '%' && item + 1 == pattern.length()) {
            throw ScriptError.of("malformed pattern (ends with '%')");
        }
        if (symbol(item) != '[') {
            return item + (symbol(item) == '%' ? 2 : 1);
        }
        int at = symbol(item + 1) == '^' ? item + 2 : item + 1;
        // A "]" that comes first in a set is a member of it, and does not close it.
        do {
            meter.step();
            if (at >= pattern.length()) {
                throw ScriptError.of("malformed pattern (missing ']')");
            }
            at += symbol(at) == '%' ? 2 : 1;
        } while (symbol(at) != ']');
        return at + 1;
    }

    private boolean fits(int at, int item, int itemEnd) {
        if (at == subject.length()) {
            return false;
        }
        int letter = subject.luaByte(at);
        return switch (symbol(item)) {
            case '.' -> true;
            case '%' -> isInClass(letter, symbol(item + 1));
            case '[' -> isInSet(letter, item, itemEnd - 1);
            default -> letter == symbol(item);
        };
    }

    private boolean isInSet(int letter, int open, int close) {
        boolean isNegated = symbol(open + 1) == '^';
        boolean found = false;
        for (int at = isNegated ? open + 2 : open + 1; at < close && !found; at++) {
            if (symbol(at) == '%') {
                found = isInClass(letter, symbol(++at));
            } else if (symbol(at + 1) == '-' && at + 2 < close) {
                found = letter >= symbol(at) && letter <= symbol(at + 2);
                at += 2;
            } else {
                found = letter == symbol(at);
            }
        }
        return found != isNegated;
    }

    private static boolean isInClass(int letter, int name) {
        if (name >= 'A' && name <= 'Z' && "ACDLPSUWXZ".indexOf(name) >= 0) {
            return !isInClass(letter, Character.toLowerCase(name));
        }
        boolean isAscii = letter < 0x80;
        return switch (name) {
            case 'a' -> isAscii && Character.isLetter(letter);
            case 'c' -> isAscii && Character.isISOControl(letter);
            case 'd' -> Character.isDigit(letter);
            case 'l' -> isAscii && Character.isLowerCase(letter);
            case 'p' -> letter > ' ' && letter < 0x7f && !Character.isLetterOrDigit(letter);
            case 's' -> letter == ' ' || (letter >= '\t' && letter <= '\r');
            case 'u' -> isAscii && Character.isUpperCase(letter);
            case 'w' -> isAscii && Character.isLetterOrDigit(letter);
            case 'x' -> Character.digit(letter, 16) >= 0;
            case 'z' -> letter == 0;
            default -> letter == name;
        };
    }

    /** A byte of the pattern, or 0 past its end. */
    private int symbol(int index) {
        return index < pattern.length() ? pattern.luaByte(index) : 0;
    }
}
