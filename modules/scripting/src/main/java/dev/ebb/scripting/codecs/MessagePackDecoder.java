package dev.ebb.scripting.codecs;

import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.ScriptError;
import dev.ebb.scripting.vm.ScriptTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;
import org.msgpack.core.MessageFormat;
import org.msgpack.core.MessageFormatException;
import org.msgpack.core.MessageInsufficientBufferException;
import org.msgpack.core.MessagePack;
import org.msgpack.core.MessageSizeException;
import org.msgpack.core.MessageUnpacker;

/** Decodes a run of MessagePack values. Like Redis's decoder, it refuses the binary and extension types. */
final class MessagePackDecoder {
    private static final int MAX_DEPTH = 1000;
    private static final int AT_END = -1;
    private static final String TRUNCATED = "Missing bytes in input.";
    private static final String MALFORMED = "Bad data format in input.";

    private final Meter meter;
    private final int inputLength;
    private final int startOffset;
    private final MessageUnpacker unpacker;

    MessagePackDecoder(Meter meter, LuaString input, int startOffset) {
        this.meter = meter;
        this.startOffset = startOffset;
        inputLength = input.length();
        unpacker =
                MessagePack.newDefaultUnpacker(input.m_bytes, input.m_offset + startOffset, inputLength - startOffset);
    }

    /** Decodes values until the input ends or there are {@code limit} of them. */
    Varargs take(int limit) {
        List<LuaValue> values = new ArrayList<>();
        try {
            while (bytesLeft() > 0 && values.size() < limit) {
                values.add(read(0));
            }
        } catch (MessageInsufficientBufferException | MessageSizeException e) {
            throw ScriptError.of(TRUNCATED);
        } catch (MessageFormatException e) {
            throw ScriptError.of(MALFORMED);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return LuaValue.varargsOf(values.toArray(LuaValue[]::new));
    }

    /** Where the next value starts, or -1 if there is none. */
    int nextOffset() {
        return bytesLeft() == 0 ? AT_END : inputLength - bytesLeft();
    }

    private int bytesLeft() {
        return inputLength - startOffset - (int) unpacker.getTotalReadBytes();
    }

    private LuaValue read(int depth) throws IOException {
        meter.step();
        meter.hold(Meter.SLOT_BYTES);
        MessageFormat format = unpacker.getNextFormat();
        return switch (format.getValueType()) {
            case NIL -> {
                unpacker.unpackNil();
                yield LuaValue.NIL;
            }
            case BOOLEAN -> LuaValue.valueOf(unpacker.unpackBoolean());
            case INTEGER ->
                LuaValue.valueOf(
                        format == MessageFormat.UINT64
                                ? unpacker.unpackBigInteger().doubleValue()
                                : (double) unpacker.unpackLong());
            case FLOAT -> LuaValue.valueOf(unpacker.unpackDouble());
            case STRING -> string(unpacker.unpackRawStringHeader());
            case ARRAY -> table(unpacker.unpackArrayHeader(), false, depth);
            case MAP -> table(unpacker.unpackMapHeader(), true, depth);
            case BINARY, EXTENSION -> throw ScriptError.of(MALFORMED);
        };
    }

    private LuaValue table(int count, boolean isMap, int depth) throws IOException {
        if (depth == MAX_DEPTH) {
            throw ScriptError.of("stack overflow (too many nested tables)");
        }
        meter.hold(Meter.TABLE_BYTES);
        LuaTable table = new ScriptTable();
        for (int i = 0; i < count; i++) {
            LuaValue key = isMap ? read(depth + 1) : LuaValue.valueOf(i + 1);
            if (!key.isvalidkey()) {
                throw ScriptError.of("table index is " + (key.isnil() ? "nil" : "NaN"));
            }
            table.rawset(key, read(depth + 1));
        }
        return table;
    }

    private LuaValue string(int length) throws IOException {
        // The library would allocate the declared length before it found the bytes missing.
        if (length > bytesLeft()) {
            throw ScriptError.of(TRUNCATED);
        }
        meter.hold(length);
        return LuaString.valueUsing(unpacker.readPayload(length));
    }
}
