package dev.ebb.scripting.stdlib;

import dev.ebb.scripting.vm.Builtins;
import dev.ebb.scripting.vm.LuaArguments;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.ReadOnlyTable;
import dev.ebb.scripting.vm.ScriptError;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** The {@code math} library. Its generator is POSIX's {@code lrand48}, so that a seed gives what it gives in Redis. */
public final class MathFunctions {
    private static final long MULTIPLIER = 0x5DEECE66DL;
    private static final long INCREMENT = 0xB;
    private static final long SEED_SUFFIX = 0x330E;

    private final Builtins builtins;
    private long state;

    public MathFunctions(Meter meter, int seed) {
        builtins = new Builtins(meter);
        seed(seed);
    }

    public ReadOnlyTable table() {
        unary("abs", Math::abs);
        unary("acos", Math::acos);
        unary("asin", Math::asin);
        unary("atan", Math::atan);
        unary("ceil", Math::ceil);
        unary("cos", Math::cos);
        unary("cosh", Math::cosh);
        unary("deg", Math::toDegrees);
        unary("exp", Math::exp);
        unary("floor", Math::floor);
        unary("log", Math::log);
        unary("log10", Math::log10);
        unary("rad", Math::toRadians);
        unary("sin", Math::sin);
        unary("sinh", Math::sinh);
        unary("sqrt", Math::sqrt);
        unary("tan", Math::tan);
        unary("tanh", Math::tanh);
        binary("atan2", Math::atan2);
        binary("fmod", (x, y) -> x % y);
        binary("mod", (x, y) -> x % y);
        binary("ldexp", (x, exponent) -> Math.scalb(x, (int) exponent));
        binary("pow", Math::pow);
        return builtins.add("max", args -> fold(args, (best, x) -> x > best ? x : best))
                .add("min", args -> fold(args, (best, x) -> x < best ? x : best))
                .add("frexp", args -> splitExponent(args.number(1)))
                .add("modf", args -> splitFraction(args.number(1)))
                .add("random", this::random)
                .add("randomseed", args -> seed((int) (long) args.number(1)))
                .table()
                .define("huge", LuaValue.valueOf(Double.POSITIVE_INFINITY))
                .define("pi", LuaValue.valueOf(Math.PI));
    }

    private void unary(String name, DoubleUnaryOperator function) {
        builtins.add(name, args -> LuaValue.valueOf(function.applyAsDouble(args.number(1))));
    }

    private void binary(String name, DoubleBinaryOperator function) {
        builtins.add(name, args -> LuaValue.valueOf(function.applyAsDouble(args.number(1), args.number(2))));
    }

    private static Varargs fold(LuaArguments args, DoubleBinaryOperator choice) {
        double best = args.number(1);
        for (int i = 2; i <= args.count(); i++) {
            best = choice.applyAsDouble(best, args.number(i));
        }
        return LuaValue.valueOf(best);
    }

    private static Varargs splitExponent(double number) {
        int exponent = number == 0 || !Double.isFinite(number) ? 0 : Math.getExponent(number) + 1;
        return LuaValue.varargsOf(LuaValue.valueOf(Math.scalb(number, -exponent)), LuaValue.valueOf(exponent));
    }

    private static Varargs splitFraction(double number) {
        double fraction = Double.isInfinite(number) ? 0 : number % 1;
        return LuaValue.varargsOf(LuaValue.valueOf(number - fraction), LuaValue.valueOf(fraction));
    }

    private Varargs seed(int seed) {
        state = ((long) seed << 16) | SEED_SUFFIX;
        return LuaValue.NONE;
    }

    private Varargs random(LuaArguments args) {
        state = state * MULTIPLIER + INCREMENT;
        double share = (double) (((state >>> 17) & Integer.MAX_VALUE) % Integer.MAX_VALUE) / Integer.MAX_VALUE;
        if (args.count() == 0) {
            return LuaValue.valueOf(share);
        }
        if (args.count() > 2) {
            throw ScriptError.of("wrong number of arguments");
        }
        double low = args.count() == 1 ? 1 : args.integer(1);
        double high = args.integer(args.count());
        if (low > high) {
            throw args.bad(args.count(), "interval is empty");
        }
        return LuaValue.valueOf(Math.floor(share * (high - low + 1)) + low);
    }
}
