package dev.ebb.scripting.codecs;

import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.NumberText;
import dev.ebb.scripting.vm.Output;
import dev.ebb.scripting.vm.ScriptError;
import dev.ebb.scripting.vm.ScriptTable;
import java.util.HexFormat;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;

/** One call of {@code cjson.encode}. Bytes outside ASCII pass as they are. */
final class JsonEncoder {
    private static final int NOT_AN_ARRAY = 0;

    private final Json settings;
    private final Meter meter;
    private final Output json;

    JsonEncoder(Json settings, Meter meter) {
        this.settings = settings;
        this.meter = meter;
        json = new Output(meter);
    }

    LuaString encode(LuaValue value) {
        write(value, 1);
        return json.finish();
    }

    private void write(LuaValue value, int depth) {
        meter.step();
        if (value instanceof LuaString string) {
            writeString(string);
        } else if (value instanceof LuaNumber) {
            writeNumber(value);
        } else if (value instanceof ScriptTable table) {
            writeTable(table, depth);
        } else if (value.isboolean()) {
            json.add(value.tojstring());
        } else if (value.isfunction()) {
            throw refusal(value, "type not supported");
        } else {
            json.add("null");
        }
    }

    private void writeTable(ScriptTable table, int depth) {
        if (Json.isTooDeep(depth, settings.encodeDepth)) {
            throw ScriptError.of("Cannot serialise, excessive nesting (" + depth + ")");
        }
        if (table.metatag(Json.ARRAY_MARK).toboolean()) {
            writeArray(table, table.rawlen(), depth);
            return;
        }
        int listLength = table.plainListLength();
        if (listLength > 0) {
            writeArray(table, listLength, depth);
            return;
        }
        LuaValue[] keys = table.keys();
        int length = arrayLength(table, keys);
        if (length == NOT_AN_ARRAY) {
            writeObject(table, keys, depth);
        } else {
            writeArray(table, length, depth);
        }
    }

    private void writeArray(LuaTable table, int length, int depth) {
        json.add('[');
        for (int i = 1; i <= length; i++) {
            if (i > 1) {
                json.add(',');
            }
            write(table.rawget(i), depth + 1);
        }
        json.add(']');
    }

    private void writeObject(LuaTable table, LuaValue[] keys, int depth) {
        json.add('{');
        for (int i = 0; i < keys.length; i++) {
            json.add(i == 0 ? "" : ",");
            writeKey(keys[i]);
            json.add(':');
            write(table.rawget(keys[i]), depth + 1);
        }
        json.add('}');
    }

    private int arrayLength(LuaTable table, LuaValue[] keys) {
        int length = 0;
        for (LuaValue key : keys) {
            if (!key.isinttype() || key.toint() < 1) {
                return NOT_AN_ARRAY;
            }
            length = Math.max(length, key.toint());
        }
        long ratio = settings.sparseRatio.value;
        if (ratio == 0 || length <= ratio * keys.length || length <= settings.sparseSafeLength.value) {
            return length;
        }
        if (!settings.convertsSparse.isOn) {
            throw refusal(table, "excessively sparse array");
        }
        return NOT_AN_ARRAY;
    }

    private void writeKey(LuaValue key) {
        if (key instanceof LuaString string) {
            writeString(string);
        } else if (key instanceof LuaNumber) {
            json.add('"');
            writeNumber(key);
            json.add('"');
        } else {
            throw refusal(key, "table key must be a number or string");
        }
    }

    private void writeNumber(LuaValue number) {
        boolean isValid = Double.isFinite(number.todouble());
        if (!isValid && settings.encodesInvalidNumbersAsNull) {
            json.add("null");
        } else if (isValid || settings.encodesInvalidNumbers.isOn) {
            json.add(NumberText.format(number.todouble(), settings.precision.value));
        } else {
            throw refusal(number, "must not be NaN or Inf");
        }
    }

    private void writeString(LuaString string) {
        json.add('"');
        int copied = 0;
        for (int i = 0; i < string.length(); i++) {
            int letter = string.luaByte(i);
            if (letter < ' ' || letter == '"' || letter == '/' || letter == '\\' || letter == 0x7f) {
                json.add(string, copied, i - copied);
                copied = i + 1;
                writeEscape(letter);
            }
        }
        json.add(string, copied, string.length() - copied).add('"');
    }

    private void writeEscape(int letter) {
        int escape = JsonDecoder.ESCAPED.indexOf(letter);
        if (escape >= 0) {
            json.add('\\').add(JsonDecoder.ESCAPES.charAt(escape));
        } else {
            json.add("\\u").add(HexFormat.of().toHexDigits((char) letter));
        }
    }

    private static ScriptError refusal(LuaValue value, String why) {
        return ScriptError.of("Cannot serialise " + value.typename() + ": " + why);
    }
}
