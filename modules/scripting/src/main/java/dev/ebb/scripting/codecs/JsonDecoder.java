package dev.ebb.scripting.codecs;

import dev.ebb.base.bytes.Slice;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.NumberText;
import dev.ebb.scripting.vm.Output;
import dev.ebb.scripting.vm.ScriptError;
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
    private final String json;
    private final Matcher number;
    private int next;
    private int tokenStart;
    private LuaValue scalar = LuaValue.NIL;
    private String expected = "value";

    JsonDecoder(Json settings, Meter meter, LuaString source) {
        this.settings = settings;
        this.meter = meter;
        json = Strings.text(source);
        number = (settings.decodesInvalidNumbers.isOn ? ANY_NUMBER : STRICT_NUMBER).matcher(json);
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
        return new LuaTable();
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
        while (" \t\r\n".indexOf(peek()) >= 0) {
            next++;
        }
        tokenStart = next;
        int punctuation = "{}[]:,".indexOf(peek());
        if (punctuation >= 0) {
            next++;
            return Token.values()[punctuation];
        }
        if (peek() == 0) {
            return Token.END;
        }
        if (peek() == '"') {
            scalar = string();
            return Token.STRING;
        }
        if (takeWord("true", LuaValue.TRUE) || takeWord("false", LuaValue.FALSE)) {
            return Token.BOOLEAN;
        }
        if (takeWord("null", settings.nullValue)) {
            return Token.NULL;
        }
        if (!number.region(next, json.length()).lookingAt()) {
            throw unexpected(peek() == '-' || Character.isDigit(peek()) ? "invalid number" : "invalid token");
        }
        next = number.end();
        scalar = NumberText.coerce(Strings.of(number.group()));
        return Token.NUMBER;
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
        Output text = new Output(meter);
        next++;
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
        next++;
        LuaString string = text.finish();
        meter.hold((long) Meter.SLOT_BYTES + string.length());
        return string;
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
        return next < json.length() ? json.charAt(next) : 0;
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
