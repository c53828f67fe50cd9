package dev.ebb.scripting.codecs;

import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.NumberText;
import dev.ebb.scripting.vm.ScriptError;
import java.util.ArrayList;
import java.util.List;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** Decodes a run of MessagePack values. Like Redis's, it knows neither binary nor extension types. */
final class MessageUnpacker {
    private static final int MAX_DEPTH = 1000;
    private static final int AT_END = -1;

    private final Meter meter;
    private final LuaString data;
    private int at;

    MessageUnpacker(Meter meter, LuaString data, int offset) {
        this.meter = meter;
        this.data = data;
        at = offset;
    }

    Varargs take(int limit) {
        List<LuaValue> values = new ArrayList<>();
        while (at < data.length() && values.size() < limit) {
            values.add(read(0));
        }
        return LuaValue.varargsOf(values.toArray(LuaValue[]::new));
    }

    int nextOffset() {
        return at == data.length() ? AT_END : at;
    }

    private LuaValue read(int depth) {
        meter.step();
        meter.hold(Meter.SLOT_BYTES);
        int marker = (int) unsigned(1);
        if ((byte) marker >= Marker.LEAST_TINY_INTEGER) {
            return LuaValue.valueOf((byte) marker);
        }
        if (marker < Marker.SHORT_STRING) {
            return table(marker % Marker.SHORT_TABLE_LIMIT, marker < Marker.SHORT_ARRAY, depth);
        }
        if (marker < Marker.NIL) {
            return string(marker - Marker.SHORT_STRING);
        }
        return switch (marker) {
            case Marker.NIL -> LuaValue.NIL;
            case Marker.FALSE -> LuaValue.FALSE;
            case Marker.TRUE -> LuaValue.TRUE;
            case Marker.FLOAT -> LuaValue.valueOf((double) Float.intBitsToFloat((int) unsigned(Float.BYTES)));
            case Marker.DOUBLE -> LuaValue.valueOf(Double.longBitsToDouble(unsigned(Double.BYTES)));
            case Marker.UNSIGNED_8, Marker.UNSIGNED_8 + 1, Marker.UNSIGNED_8 + 2, Marker.UNSIGNED_8 + 3 ->
                LuaValue.valueOf(NumberText.fromUnsigned(unsigned(1 << (marker - Marker.UNSIGNED_8))));
            case Marker.SIGNED_8, Marker.SIGNED_8 + 1, Marker.SIGNED_8 + 2, Marker.SIGNED_8 + 3 ->
                LuaValue.valueOf((double) signed(1 << (marker - Marker.SIGNED_8)));
            case Marker.STRING_8, Marker.STRING_8 + 1, Marker.STRING_8 + 2 ->
                string(unsigned(1 << (marker - Marker.STRING_8)));
            case Marker.ARRAY_16, Marker.ARRAY_16 + 1 -> table(unsigned(2 << (marker - Marker.ARRAY_16)), false, depth);
            case Marker.MAP_16, Marker.MAP_16 + 1 -> table(unsigned(2 << (marker - Marker.MAP_16)), true, depth);
            default -> throw ScriptError.of("Bad data format in input.");
        };
    }

    private LuaValue table(long count, boolean isMap, int depth) {
        if (depth == MAX_DEPTH) {
            throw ScriptError.of("stack overflow (too many nested tables)");
        }
        meter.hold(Meter.TABLE_BYTES);
        LuaTable table = new LuaTable();
        for (long i = 1; i <= count; i++) {
            LuaValue key = isMap ? read(depth + 1) : LuaValue.valueOf((int) i);
            if (!key.isvalidkey()) {
                throw ScriptError.of("table index is " + (key.isnil() ? "nil" : "NaN"));
            }
            table.rawset(key, read(depth + 1));
        }
        return table;
    }

    private LuaValue string(long length) {
        int start = skip(length);
        meter.hold(length);
        return data.substring(start, at);
    }

    private long signed(int bytes) {
        int spare = Long.SIZE - Byte.SIZE * bytes;
        return (unsigned(bytes) << spare) >> spare;
    }

    private long unsigned(int bytes) {
        long number = 0;
        for (int i = skip(bytes); i < at; i++) {
            number = (number << Byte.SIZE) | data.luaByte(i);
        }
        return number;
    }

    /** Returns where the bytes start. */
    private int skip(long bytes) {
        if (bytes > data.length() - at) {
            throw ScriptError.of("Missing bytes in input.");
        }
        at += (int) bytes;
        return at - (int) bytes;
    }
}
