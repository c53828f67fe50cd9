package dev.ebb.scripting.stdlib;

import dev.ebb.scripting.vm.Builtins;
import dev.ebb.scripting.vm.Closure;
import dev.ebb.scripting.vm.LuaArguments;
import dev.ebb.scripting.vm.Machine;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.Output;
import dev.ebb.scripting.vm.ReadOnlyTable;
import dev.ebb.scripting.vm.ScriptError;
import dev.ebb.scripting.vm.Strings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;
import org.luaj.vm2.compiler.DumpState;

/** The {@code string} library. Only ASCII bytes count as letters. */
public final class StringFunctions {
    private static final int MAX_BYTE_RESULTS = 8000;

    private final Machine machine;
    private final Meter meter;

    public StringFunctions(Machine machine) {
        this.machine = machine;
        meter = machine.meter();
    }

    public ReadOnlyTable table() {
        Searches searches = new Searches(machine);
        return new Builtins(meter)
                .add("byte", StringFunctions::bytes)
                .add("char", this::fromBytes)
                .add("dump", StringFunctions::dump)
                .add("find", searches::find)
                .add("format", args -> new Format(args, meter).run())
                .add("gfind", searches::matchAll)
                .add("gmatch", searches::matchAll)
                .add("gsub", searches::replace)
                .add("len", args -> LuaValue.valueOf(args.string(1).length()))
                .add("lower", args -> switchCase(args.string(1), 'A', 'Z'))
                .add("match", searches::match)
                .add("rep", this::repeat)
                .add(
                        "reverse",
                        args -> Strings.of(
                                new StringBuilder(args.text(1)).reverse().toString()))
                .add("sub", args -> part(args.string(1), args.integer(2), args.integer(3, -1)))
                .add("upper", args -> switchCase(args.string(1), 'a', 'z'))
                .table();
    }

    /** A position from 1, where a negative one counts from the end. */
    static int fromStart(int position, LuaString string) {
        return position < 0 ? Math.max(0, string.length() + position + 1) : position;
    }

    private static LuaString part(LuaString string, int first, int last) {
        int from = Math.max(1, fromStart(first, string)) - 1;
        int to = Math.min(string.length(), fromStart(last, string));
        return from < to ? string.substring(from, to) : LuaValue.EMPTYSTRING;
    }

    private static Varargs bytes(LuaArguments args) {
        int first = args.integer(2, 1);
        LuaString part = part(args.string(1), first, args.integer(3, first));
        if (part.length() >= MAX_BYTE_RESULTS) {
            throw ScriptError.of("stack overflow (string slice too long)");
        }
        LuaValue[] codes = new LuaValue[part.length()];
        Arrays.setAll(codes, i -> LuaValue.valueOf(part.luaByte(i)));
        return LuaValue.varargsOf(codes);
    }

    /** Returns LuaJ's bytecode. Scripts cannot load it again, as {@code load} accepts only source. */
    private static Varargs dump(LuaArguments args) {
        if (!(args.callback(1) instanceof Closure closure)) {
            throw ScriptError.of("unable to dump given function");
        }
        ByteArrayOutputStream bytecode = new ByteArrayOutputStream();
        try {
            DumpState.dump(closure.prototype(), bytecode, true);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return LuaString.valueUsing(bytecode.toByteArray());
    }

    private Varargs fromBytes(LuaArguments args) {
        Output string = new Output(meter);
        for (int i = 1; i <= args.count(); i++) {
            int code = args.integer(i);
            if (code < 0 || code > 0xff) {
                throw args.bad(i, "invalid value");
            }
            string.add(code);
        }
        return string.finish();
    }

    private Varargs repeat(LuaArguments args) {
        LuaString unit = args.string(1);
        long length = (long) unit.length() * Math.max(0, args.integer(2));
        meter.hold(length);
        byte[] bytes = new byte[(int) length];
        unit.copyInto(0, bytes, 0, Math.min(unit.length(), bytes.length));
        for (int filled = unit.length(); filled < bytes.length; filled *= 2) {
            System.arraycopy(bytes, 0, bytes, filled, Math.min(filled, bytes.length - filled));
        }
        return LuaString.valueUsing(bytes);
    }

    private static LuaString switchCase(LuaString string, char first, char last) {
        byte[] bytes = Strings.view(string).toBytes();
        for (int i = 0; i < bytes.length; i++) {
            if (bytes[i] >= first && bytes[i] <= last) {
                bytes[i] = (byte) (bytes[i] ^ ('a' - 'A'));
            }
        }
        return LuaString.valueUsing(bytes);
    }
}
