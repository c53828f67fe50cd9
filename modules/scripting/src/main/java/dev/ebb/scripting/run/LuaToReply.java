package dev.ebb.scripting.run;

import dev.ebb.base.bytes.Slice;
import dev.ebb.resp.RespWriter;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.Strings;
import java.util.stream.Stream;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;

/**
 * Turns what a script returns into its reply. No metamethod runs.
 *
 * @param hasBooleans whether the script chose RESP3
 */
record LuaToReply(Meter meter, RespWriter reply, boolean hasBooleans) {
    private static final int MAX_DEPTH = 200;
    /** What a value takes in a reply besides its text, roughly. A table that appears many times is written each time. */
    private static final int FRAMING_BYTES = 8;

    void write(LuaValue value, int depth) {
        meter.step();
        meter.hold(FRAMING_BYTES);
        if (value instanceof LuaString string) {
            reply.bulk(held(string));
        } else if (value instanceof LuaNumber) {
            double number = value.todouble();
            // Out of range, C's conversion gives the least integer.
            reply.integer(number < 0x1p63 ? (long) number : Long.MIN_VALUE);
        } else if (value instanceof LuaTable table) {
            writeTable(table, depth + 1);
        } else if (value.isboolean() && hasBooleans) {
            reply.bool(value.toboolean());
        } else if (value.raweq(LuaValue.TRUE)) {
            reply.integer(1);
        } else {
            reply.nil();
        }
    }

    private void writeTable(LuaTable table, int depth) {
        if (depth > MAX_DEPTH) {
            reply.error("ERR reached lua stack limit");
        } else if (table.rawget(Fields.ERR) instanceof LuaString error) {
            reply.error(held(error).toString());
        } else if (table.rawget(Fields.OK) instanceof LuaString status) {
            reply.status(held(status).toString());
        } else if (table.rawget(Fields.DOUBLE) instanceof LuaNumber number) {
            reply.real(number.todouble());
        } else if (table.rawget(Fields.BIG_NUMBER) instanceof LuaString digits) {
            reply.bigNumber(held(digits).toString());
        } else if (table.rawget(Fields.VERBATIM) instanceof LuaTable verbatim
                && verbatim.rawget(Fields.FORMAT) instanceof LuaString format
                && verbatim.rawget(Fields.STRING) instanceof LuaString text) {
            reply.verbatim(Strings.view(format), held(text));
        } else if (table.rawget(Fields.MAP) instanceof LuaTable map) {
            LuaValue[] keys = map.keys();
            reply.map(keys.length);
            for (LuaValue key : keys) {
                write(key, depth);
                write(map.rawget(key), depth);
            }
        } else if (table.rawget(Fields.SET) instanceof LuaTable set) {
            LuaValue[] members = set.keys();
            reply.set(members.length);
            Stream.of(members).forEach(member -> write(member, depth));
        } else {
            writeArray(table, depth);
        }
    }

    private void writeArray(LuaTable table, int depth) {
        int length = 0;
        while (!table.rawget(length + 1).isnil()) {
            length++;
        }
        reply.array(length);
        for (int i = 1; i <= length; i++) {
            write(table.rawget(i), depth);
        }
    }

    private Slice held(LuaString string) {
        meter.hold(string.length());
        return Strings.view(string);
    }
}
