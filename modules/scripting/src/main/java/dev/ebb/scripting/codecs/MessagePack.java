package dev.ebb.scripting.codecs;

import dev.ebb.scripting.vm.Builtins;
import dev.ebb.scripting.vm.LuaArguments;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.Output;
import dev.ebb.scripting.vm.ReadOnlyTable;
import dev.ebb.scripting.vm.ScriptError;
import java.util.stream.Stream;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** The {@code cmsgpack} library, and its encoding. Every value takes its shortest form. */
public final class MessagePack {
    /** A table below this is written as nil, which is also what ends a cycle. */
    private static final int MAX_DEPTH = 16;

    private final Meter meter;
    private final Output packed;

    private MessagePack(Meter meter) {
        this.meter = meter;
        packed = new Output(meter);
    }

    public static ReadOnlyTable table(Meter meter) {
        return new Builtins(meter)
                .add("pack", args -> new MessagePack(meter).pack(args))
                .add("unpack", args -> new MessageUnpacker(meter, args.string(1), 0).take(Integer.MAX_VALUE))
                .add("unpack_one", args -> unpackSome(meter, args.string(1), 1, args.integer(2, 0)))
                .add("unpack_limit", args -> unpackSome(meter, args.string(1), args.integer(2), args.integer(3, 0)))
                .table();
    }

    /** The offset to go on from, and then the values. */
    private static Varargs unpackSome(Meter meter, LuaString data, int limit, int offset) {
        if (offset < 0 || limit < 0) {
            throw ScriptError.of("Invalid request to unpack with offset of " + offset + " and limit of " + limit + ".");
        }
        if (offset > data.length()) {
            throw ScriptError.of("Start offset " + offset + " greater than input length " + data.length() + ".");
        }
        MessageUnpacker unpacker = new MessageUnpacker(meter, data, offset);
        Varargs values = unpacker.take(limit);
        return LuaValue.varargsOf(LuaValue.valueOf(unpacker.nextOffset()), values);
    }

    private Varargs pack(LuaArguments args) {
        if (args.count() == 0) {
            throw args.bad(0, "MessagePack pack needs input.");
        }
        for (int i = 1; i <= args.count(); i++) {
            write(args.get(i), 0);
        }
        return packed.finish();
    }

    private void write(LuaValue value, int depth) {
        meter.step();
        if (value instanceof LuaString string) {
            writeString(string);
        } else if (value instanceof LuaNumber) {
            writeNumber(value.todouble());
        } else if (value instanceof LuaTable table && depth < MAX_DEPTH) {
            writeTable(table, depth + 1);
        } else if (value.isboolean()) {
            packed.add(value.toboolean() ? Marker.TRUE : Marker.FALSE);
        } else {
            packed.add(Marker.NIL);
        }
    }

    private void writeString(LuaString string) {
        if (string.length() < Marker.SHORT_STRING_LIMIT) {
            packed.add(Marker.SHORT_STRING | string.length());
        } else {
            writeUnsigned(Marker.STRING_8, Byte.BYTES, string.length());
        }
        packed.add(string);
    }

    private void writeNumber(double number) {
        if (number != Math.rint(number) || number < -0x1p63 || number >= 0x1p63) {
            if ((float) number == number) {
                packed.add(Marker.FLOAT).add(Float.floatToIntBits((float) number), Float.BYTES, true);
            } else {
                packed.add(Marker.DOUBLE).add(Double.doubleToLongBits(number), Double.BYTES, true);
            }
        } else if (number >= Marker.LEAST_TINY_INTEGER && number <= Byte.MAX_VALUE) {
            packed.add((int) number);
        } else if (number > 0) {
            writeUnsigned(Marker.UNSIGNED_8, Byte.BYTES, (long) number);
        } else {
            writeSized(
                    Marker.SIGNED_8,
                    Byte.BYTES,
                    (long) number,
                    Long.SIZE + 1 - Long.numberOfLeadingZeros(~(long) number));
        }
    }

    private void writeTable(LuaTable table, int depth) {
        LuaValue[] keys = table.keys();
        boolean isArray =
                Stream.of(keys).allMatch(key -> key.isinttype() && key.toint() >= 1 && key.toint() <= keys.length);
        if (keys.length < Marker.SHORT_TABLE_LIMIT) {
            packed.add((isArray ? Marker.SHORT_ARRAY : Marker.SHORT_MAP) | keys.length);
        } else {
            writeUnsigned(isArray ? Marker.ARRAY_16 : Marker.MAP_16, Short.BYTES, keys.length);
        }
        for (int i = 0; i < keys.length; i++) {
            if (!isArray) {
                write(keys[i], depth);
            }
            write(isArray ? table.rawget(i + 1) : table.rawget(keys[i]), depth);
        }
    }

    private void writeUnsigned(int marker, int bytes, long number) {
        writeSized(marker, bytes, number, Long.SIZE - Long.numberOfLeadingZeros(number));
    }

    private void writeSized(int marker, int bytes, long number, int bits) {
        if (bits > Byte.SIZE * bytes) {
            writeSized(marker + 1, 2 * bytes, number, bits);
        } else {
            packed.add(marker).add(number, bytes, true);
        }
    }
}
