package dev.ebb.scripting.codecs;

import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.ScriptTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;
import org.msgpack.core.MessageBufferPacker;
import org.msgpack.core.MessagePack.PackerConfig;

/** One call of {@code cmsgpack.pack}. Every value takes its shortest form. */
final class MessagePackEncoder {
    /** A table that is nested deeper is written as nil, which is also what ends a cycle. */
    private static final int MAX_DEPTH = 16;

    /** The longest encoding of a number or a header. */
    private static final int MAX_HEADER_BYTES = 9;

    /** Most values are short, and the library would allocate 8 KiB for each. */
    private static final PackerConfig SMALL_BUFFERS = new PackerConfig().withBufferSize(256);

    private final Meter meter;
    private final MessageBufferPacker packer = SMALL_BUFFERS.newBufferPacker();

    MessagePackEncoder(Meter meter) {
        this.meter = meter;
    }

    LuaString encode(Varargs values) {
        try {
            for (int i = 1; i <= values.narg(); i++) {
                write(values.arg(i), 0);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return LuaString.valueUsing(packer.toByteArray());
    }

    private void write(LuaValue value, int depth) throws IOException {
        meter.step();
        meter.hold(MAX_HEADER_BYTES);
        if (value instanceof LuaString string) {
            meter.hold(string.length());
            packer.packRawStringHeader(string.length()).writePayload(string.m_bytes, string.m_offset, string.length());
        } else if (value instanceof LuaNumber) {
            writeNumber(value.todouble());
        } else if (value instanceof ScriptTable table && depth < MAX_DEPTH) {
            writeTable(table, depth + 1);
        } else if (value.isboolean()) {
            packer.packBoolean(value.toboolean());
        } else {
            packer.packNil();
        }
    }

    private void writeNumber(double number) throws IOException {
        if (number == Math.rint(number) && number >= -0x1p63 && number < 0x1p63) {
            packer.packLong((long) number);
        } else if ((float) number == number) {
            packer.packFloat((float) number);
        } else {
            packer.packDouble(number);
        }
    }

    private static boolean countsFromOne(LuaValue[] keys) {
        for (LuaValue key : keys) {
            if (!key.isinttype() || key.toint() < 1 || key.toint() > keys.length) {
                return false;
            }
        }
        return true;
    }

    private void writeArray(ScriptTable table, int length, int depth) throws IOException {
        packer.packArrayHeader(length);
        for (int i = 1; i <= length; i++) {
            write(table.rawget(i), depth);
        }
    }

    private void writeTable(ScriptTable table, int depth) throws IOException {
        int listLength = table.plainListLength();
        if (listLength > 0) {
            writeArray(table, listLength, depth);
            return;
        }
        LuaValue[] keys = table.keys();
        if (countsFromOne(keys)) {
            writeArray(table, keys.length, depth);
        } else {
            packer.packMapHeader(keys.length);
            for (LuaValue key : keys) {
                write(key, depth);
                write(table.rawget(key), depth);
            }
        }
    }
}
