package dev.ebb.scripting.codecs;

import dev.ebb.scripting.vm.Builtins;
import dev.ebb.scripting.vm.LuaArguments;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.ReadOnlyTable;
import dev.ebb.scripting.vm.ScriptError;
import dev.ebb.scripting.vm.Strings;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** The {@code cmsgpack} library. */
public final class MessagePackFunctions {
    private MessagePackFunctions() {}

    public static ReadOnlyTable table(Meter meter) {
        return new Builtins(meter)
                .add("pack", args -> pack(meter, args))
                .add("unpack", args -> unpackAll(meter, args.string(1)))
                .add("unpack_one", args -> unpackSome(meter, args.string(1), 1, args.integer(2, 0)))
                .add("unpack_limit", args -> unpackSome(meter, args.string(1), args.integer(2), args.integer(3, 0)))
                .table()
                .define("_NAME", Strings.of("cmsgpack"))
                .define("_VERSION", Strings.of("lua-cmsgpack 0.4.0"));
    }

    private static Varargs pack(Meter meter, LuaArguments args) {
        if (args.count() == 0) {
            throw args.bad(0, "MessagePack pack needs input.");
        }
        return new MessagePackEncoder(meter).encode(args.from(1));
    }

    private static Varargs unpackAll(Meter meter, LuaString data) {
        return new MessagePackDecoder(meter, data, 0).take(Integer.MAX_VALUE);
    }

    /** Returns the offset of the next value, and then the values. As in Redis, no limit and no offset is a plain unpack. */
    private static Varargs unpackSome(Meter meter, LuaString data, int limit, int offset) {
        if (offset < 0 || limit < 0) {
            throw ScriptError.of("Invalid request to unpack with offset of " + offset + " and limit of " + limit + ".");
        }
        if (offset > data.length()) {
            throw ScriptError.of("Start offset " + offset + " greater than input length " + data.length() + ".");
        }
        if (limit == 0 && offset == 0) {
            return unpackAll(meter, data);
        }
        MessagePackDecoder decoder = new MessagePackDecoder(meter, data, offset);
        Varargs values = decoder.take(limit);
        return LuaValue.varargsOf(LuaValue.valueOf(decoder.nextOffset()), values);
    }
}
