package dev.ebb.scripting.codecs;

import dev.ebb.scripting.vm.Builtins;
import dev.ebb.scripting.vm.LuaArguments;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.ReadOnlyTable;
import dev.ebb.scripting.vm.Strings;
import java.util.HexFormat;
import java.util.function.IntBinaryOperator;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** The {@code bit} library, on signed 32-bit integers. */
public final class BitFunctions {
    private static final int HEX_DIGITS = 8;

    private BitFunctions() {}

    public static ReadOnlyTable table(Meter meter) {
        return new Builtins(meter)
                .add("tobit", args -> LuaValue.valueOf(bits(args, 1)))
                .add("bnot", args -> LuaValue.valueOf(~bits(args, 1)))
                .add("bswap", args -> LuaValue.valueOf(Integer.reverseBytes(bits(args, 1))))
                .add("band", args -> fold(args, (x, y) -> x & y))
                .add("bor", args -> fold(args, (x, y) -> x | y))
                .add("bxor", args -> fold(args, (x, y) -> x ^ y))
                .add("lshift", args -> LuaValue.valueOf(bits(args, 1) << bits(args, 2)))
                .add("rshift", args -> LuaValue.valueOf(bits(args, 1) >>> bits(args, 2)))
                .add("arshift", args -> LuaValue.valueOf(bits(args, 1) >> bits(args, 2)))
                .add("rol", args -> LuaValue.valueOf(Integer.rotateLeft(bits(args, 1), bits(args, 2))))
                .add("ror", args -> LuaValue.valueOf(Integer.rotateRight(bits(args, 1), bits(args, 2))))
                .add("tohex", BitFunctions::toHex)
                .table();
    }

    private static int bits(LuaArguments args, int index) {
        return (int) (long) Math.rint(args.number(index));
    }

    private static Varargs fold(LuaArguments args, IntBinaryOperator operator) {
        int result = bits(args, 1);
        for (int i = 2; i <= args.count(); i++) {
            result = operator.applyAsInt(result, bits(args, i));
        }
        return LuaValue.valueOf(result);
    }

    /** A negative number of digits asks for capitals. */
    private static Varargs toHex(LuaArguments args) {
        long digits = args.has(2) ? bits(args, 2) : HEX_DIGITS;
        String all = (digits < 0 ? HexFormat.of().withUpperCase() : HexFormat.of()).toHexDigits(bits(args, 1));
        return Strings.of(all.substring((int) Math.max(0, HEX_DIGITS - Math.abs(digits))));
    }
}
