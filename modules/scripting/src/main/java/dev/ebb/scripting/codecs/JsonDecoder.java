package dev.ebb.scripting.codecs;

import dev.ebb.base.bytes.Doubles;
import dev.ebb.base.bytes.Slice;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.NumberText;
import dev.ebb.scripting.vm.Output;
import dev.ebb.scripting.vm.ScriptError;
import dev.ebb.scripting.vm.ScriptTable;
import dev.ebb.scripting.vm.Strings;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;

/** One call of {@code cjson.decode}. Bytes outside ASCII pass as they are. */
final class JsonDecoder {
    static final String ESCAPES = "\"\\/bfnrt";
    static final String ESCAPED = "\"\\/\b\f\n\r\t";

    private static final Pattern STRICT_NUMBER = Pattern.compile("-?(?!0\\d)\\d++\\.?+\\d*+(?:[eE][+-]?\\d++)?");
    private static final Pattern ANY_NUMBER = Pattern.compile(
            "[+-]?(?:0x\\p{XDigit}++|(?:\\d++\\.?+\\d*+|(?<=[+-])\\.\\d++)(?:e[+-]?\\d++)?|inf(?:inity)?|nan)",
            Pattern.CASE_INSENSITIVE);
    private static final int UNICODE_ESCAPE_LENGTH = 6;

    /** Error messages quote these names, so they are spelt as in Redis's messages. */
    private enum Token {
        OBJ_BEGIN,
        OBJ_END,
        ARR_BEGIN,
        ARR_END,
        COLON,
        COMMA,
        STRING,
        NUMBER,
        BOOLEAN,
        NULL,
        END
    }

    private final Json settings;
    private final Meter meter;
    private final LuaString source;
    private final String json;
    private int next;
    private int tokenStart;
    private LuaValue scalar = LuaValue.NIL;
    private String expected = "value";

    JsonDecoder(Json settings, Meter meter, LuaString source) {
        this.settings = settings;
        this.meter = meter;
        json = Strings.text(source);
        this.source = source;
    }

    LuaValue decode() {
        LuaValue value = value(read("value"), 1);
        check(read("the end"), Token.END);
        return value;
    }

    private LuaValue value(Token token, int depth) {
        meter.step();
        meter.hold(Meter.SLOT_BYTES);
        return switch (token) {
            case STRING, NUMBER, BOOLEAN, NULL -> scalar;
            case OBJ_BEGIN -> object(newTable(depth), depth + 1);
            case ARR_BEGIN -> array(newTable(depth), depth + 1);
            default -> throw unexpected("T_" + token);
        };
    }

    private LuaTable newTable(int depth) {
        if (Json.isTooDeep(depth, settings.decodeDepth)) {
            throw ScriptError.of("Found too many nested data structures (" + depth + ") at character " + next);
        }
        meter.hold(Meter.TABLE_BYTES);
        return new ScriptTable();
    }

    private LuaValue object(LuaTable table, int depth) {
        Token token = read("object key string");
        if (token == Token.OBJ_END) {
            return table;
        }
        while (true) {
            check(token, Token.STRING);
            LuaValue key = scalar;
            check(read("colon"), Token.COLON);
            table.rawset(key, value(read("value"), depth));
            token = read("comma or object end");
            if (token == Token.OBJ_END) {
                return table;
            }
            check(token, Token.COMMA);
            token = read("object key string");
        }
    }

    private LuaValue array(LuaTable table, int depth) {
        if (settings.marksArrays.isOn) {
            table.setmetatable(settings.arrayMetatable);
        }
        Token token = read("value");
        if (token == Token.ARR_END) {
            return table;
        }
        for (int index = 1; ; index++) {
            table.rawset(index, value(token, depth));
            token = read("comma or array end");
            if (token == Token.ARR_END) {
                return table;
            }
            check(token, Token.COMMA);
            token = read("value");
        }
    }

    private Token read(String wanted) {
        expected = wanted;
        while (isSpace(peek())) {
            next++;
        }
        tokenStart = next;
        return switch (peek()) {
            case '{' -> take(Token.OBJ_BEGIN);
            case '}' -> take(Token.OBJ_END);
            case '[' -> take(Token.ARR_BEGIN);
            case ']' -> take(Token.ARR_END);
            case ':' -> take(Token.COLON);
            case ',' -> take(Token.COMMA);
            case 0 -> Token.END;
            default -> readScalar();
        };
    }

    private static boolean isSpace(char letter) {
        return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
    }

    private Token take(Token punctuation) {
        next++;
        return punctuation;
    }

    private Token readScalar() {
        if (peek() == '"') {
            scalar = string();
            return Token.STRING;
        }
        if (takePlainNumber()) {
            return Token.NUMBER;
        }
        if (takeWord("true", LuaValue.TRUE) || takeWord("false", LuaValue.FALSE)) {
            return Token.BOOLEAN;
        }
        if (takeWord("null", settings.nullValue)) {
            return Token.NULL;
        }
        Matcher number = (settings.decodesInvalidNumbers.isOn ? ANY_NUMBER : STRICT_NUMBER).matcher(json);
        if (!number.region(next, json.length()).lookingAt()) {
            throw unexpected(peek() == '-' || Character.isDigit(peek()) ? "invalid number" : "invalid token");
        }
        next = number.end();
        scalar = NumberText.coerce(Strings.of(number.group()));
        return Token.NUMBER;
    }

    /** Takes a number such as {@code -12.5}, which needs no pattern. Any other form is left where it is. */
    private boolean takePlainNumber() {
        int digits = peek() == '-' ? next + 1 : next;
        int point = skipDigits(digits);
        int end = charAt(point) == '.' ? skipDigits(point + 1) : point;
        boolean hasLeadingZero = charAt(digits) == '0' && point > digits + 1;
        if (point == digits || hasLeadingZero || Character.isLetter(charAt(end))) {
            return false;
        }
        double number = Doubles.parseLeniently(new Slice().wrap(source.m_bytes, source.m_offset + next, end - next));
        scalar = LuaValue.valueOf(number);
        next = end;
        return true;
    }

    private int skipDigits(int from) {
        int at = from;
        while (charAt(at) >= '0' && charAt(at) <= '9') {
            at++;
        }
        return at;
    }

    private boolean takeWord(String word, LuaValue meaning) {
        if (!json.startsWith(word, next)) {
            return false;
        }
        next += word.length();
        scalar = meaning;
        return true;
    }

    private LuaString string() {
        int start = ++next;
        while (peek() != '"' && peek() != '\\' && peek() != 0) {
            next++;
        }
        LuaString string = peek() == '"'
                ? Strings.copyOf(source, start, next)
                : unescapeRest(new Output(meter).add(source, start, next - start));
        next++;
        meter.hold((long) Meter.SLOT_BYTES + string.length());
        return string;
    }

    private LuaString unescapeRest(Output text) {
        while (peek() != '"') {
            if (peek() == 0) {
                throw badString("unexpected end of string");
            } else if (peek() != '\\') {
                text.add(json.charAt(next++));
            } else if (json.startsWith("u", next + 1)) {
                text.add(Strings.of(Slice.of(unicodeEscape())));
            } else {
                int escape = next + 1 < json.length() ? ESCAPES.indexOf(json.charAt(next + 1)) : -1;
                if (escape < 0) {
                    throw badString("invalid escape code");
                }
                text.add(ESCAPED.charAt(escape));
                next += 2;
            }
        }
        return text.finish();
    }

    private String unicodeEscape() {
        char first = codeUnit(next);
        String letter = Character.isSurrogate(first) ? "" + first + codeUnit(next + UNICODE_ESCAPE_LENGTH) : "" + first;
        if (letter.codePointCount(0, letter.length()) != 1) {
            throw badString("invalid unicode escape code");
        }
        next += letter.length() * UNICODE_ESCAPE_LENGTH;
        return letter;
    }

    private char codeUnit(int at) {
        int end = at + UNICODE_ESCAPE_LENGTH;
        if (end > json.length()
                || !json.startsWith("\\u", at)
                || !json.substring(at + 2, end).chars().allMatch(HexFormat::isHexDigit)) {
            throw badString("invalid unicode escape code");
        }
        return (char) HexFormat.fromHexDigits(json, at + 2, end);
    }

    private char peek() {
        return charAt(next);
    }

    private char charAt(int at) {
        return at < json.length() ? json.charAt(at) : 0;
    }

    private void check(Token found, Token wanted) {
        if (found != wanted) {
            throw unexpected("T_" + found);
        }
    }

    private ScriptError badString(String why) {
        tokenStart = next;
        return unexpected(why);
    }

    private ScriptError unexpected(String found) {
        return ScriptError.of("Expected " + expected + " but found " + found + " at character " + (tokenStart + 1));
    }
}
