package dev.ebb.rdb;

import dev.ebb.base.bytes.Slice;
import dev.ebb.rdb.codec.Dialect;
import dev.ebb.rdb.codec.DumpPayloads;
import dev.ebb.rdb.format.RdbFormatException;
import dev.ebb.rdb.format.RdbInput;
import dev.ebb.rdb.format.RdbOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Function libraries, in a file and as the payload of FUNCTION DUMP.
 *
 * <pre>
 * | FUNCTION | source | ... and in a payload | RDB version: 2 | CRC-64 of all before: 8 |
 * </pre>
 */
public final class LibraryFormat {
    private LibraryFormat() {}

    public static Slice dump(List<Slice> sources) {
        RdbOutput payload = new RdbOutput();
        write(sources, payload);
        return DumpPayloads.seal(payload, Dialect.COMMON);
    }

    /** Decodes an intact payload, which may still be malformed. */
    public static List<Slice> undump(Slice payload) throws IOException {
        Slice body = DumpPayloads.body(payload);
        RdbInput input = new RdbInput(body);
        List<Slice> sources = new ArrayList<>();
        while (input.position() < body.length()) {
            if (input.unsignedByte() != Opcode.FUNCTION) {
                throw new RdbFormatException("given type is not a function");
            }
            sources.add(input.string().copy());
        }
        return sources;
    }

    static void write(List<Slice> sources, RdbOutput output) {
        for (Slice source : sources) {
            output.append(Opcode.FUNCTION);
            output.string(source);
        }
    }
}
