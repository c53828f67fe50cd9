package dev.ebb.scripting.stdlib;

import dev.ebb.scripting.vm.Builtins;
import dev.ebb.scripting.vm.LuaArguments;
import dev.ebb.scripting.vm.Machine;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.Output;
import dev.ebb.scripting.vm.ReadOnlyTable;
import dev.ebb.scripting.vm.ScriptError;
import dev.ebb.scripting.vm.Strings;
import java.util.Arrays;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** The {@code table} library. */
public final class TableFunctions {
    private final Machine machine;
    private final Meter meter;

    public TableFunctions(Machine machine) {
        this.machine = machine;
        meter = machine.meter();
    }

    public ReadOnlyTable table() {
        return new Builtins(meter)
                .add("concat", this::concat)
                .add("foreach", args -> forEach(args, args.table(1)::next, LuaValue.NIL))
                .add("foreachi", args -> forEach(args, args.table(1)::inext, LuaValue.ZERO))
                .add("getn", args -> LuaValue.valueOf(args.table(1).rawlen()))
                .add("insert", this::insert)
                .add("maxn", this::largestIndex)
                .add("remove", this::remove)
                .add("sort", this::sort)
                .table();
    }

    private Varargs concat(LuaArguments args) {
        LuaTable table = args.table(1);
        LuaString separator = args.has(2) ? args.string(2) : LuaValue.EMPTYSTRING;
        int last = args.integer(4, table.rawlen());
        Output joined = new Output(meter);
        for (long i = args.integer(3, 1); i <= last; i++) {
            meter.step();
            LuaValue value = table.rawget((int) i);
            LuaString text = Strings.coerce(value);
            if (text == null) {
                throw ScriptError.of(
                        "invalid value (" + value.typename() + ") at index " + i + " in table for 'concat'");
            }
            joined.add(text).add(i < last ? separator : LuaValue.EMPTYSTRING);
        }
        return joined.finish();
    }

    private Varargs forEach(LuaArguments args, Function<LuaValue, Varargs> next, LuaValue start) {
        LuaValue visitor = args.callback(2);
        for (Varargs pair = next.apply(start); !pair.isnil(1); pair = next.apply(pair.arg1())) {
            meter.step();
            LuaValue result = machine.call(visitor, pair).arg1();
            if (!result.isnil()) {
                return result;
            }
        }
        return LuaValue.NONE;
    }

    private Varargs insert(LuaArguments args) {
        LuaTable table = args.table(1);
        if (args.count() != 2 && args.count() != 3) {
            throw ScriptError.of("wrong number of arguments to 'insert'");
        }
        int end = table.rawlen() + 1;
        int place = args.count() == 2 ? end : args.integer(2);
        for (int i = end; i > place; i--) {
            meter.step();
            table.rawset(i, table.rawget(i - 1));
        }
        meter.charge(Meter.SLOT_BYTES);
        table.rawset(place, args.get(args.count()));
        return LuaValue.NONE;
    }

    private Varargs largestIndex(LuaArguments args) {
        double largest = 0;
        for (LuaValue key : args.table(1).keys()) {
            meter.step();
            largest = key instanceof LuaNumber ? Math.max(largest, key.todouble()) : largest;
        }
        return LuaValue.valueOf(largest);
    }

    private Varargs remove(LuaArguments args) {
        LuaTable table = args.table(1);
        int last = table.rawlen();
        int place = args.integer(2, last);
        if (place < 1 || place > last) {
            return LuaValue.NONE;
        }
        LuaValue removed = table.rawget(place);
        for (int i = place; i < last; i++) {
            meter.step();
            table.rawset(i, table.rawget(i + 1));
        }
        table.rawset(last, LuaValue.NIL);
        return removed;
    }

    private Varargs sort(LuaArguments args) {
        LuaTable table = args.table(1);
        BiPredicate<LuaValue, LuaValue> isLess = machine::isLess;
        if (args.has(2)) {
            LuaValue order = args.callback(2);
            isLess = (left, right) ->
                    machine.call(order, LuaValue.varargsOf(left, right)).arg1().toboolean();
        }
        meter.hold((long) Long.BYTES * table.rawlen());
        LuaValue[] values = new LuaValue[table.rawlen()];
        Arrays.setAll(values, i -> table.rawget(i + 1));
        LuaValue[] scratch = values.clone();
        // A comparison may empty the table, and then each value is in only one of the arrays.
        meter.pin(LuaValue.varargsOf(values, LuaValue.varargsOf(scratch)));
        try {
            mergeSort(scratch, values, 0, values.length, isLess);
        } finally {
            meter.unpin();
        }
        for (int i = 0; i < values.length; i++) {
            table.rawset(i + 1, values[i]);
        }
        return LuaValue.NONE;
    }

    /** Lua often tolerates an inconsistent comparison such as {@code <=}, at which the JDK's sort would throw. */
    private void mergeSort(
            LuaValue[] source, LuaValue[] target, int from, int to, BiPredicate<LuaValue, LuaValue> isLess) {
        if (to - from < 2) {
            return;
        }
        int middle = (from + to) >>> 1;
        mergeSort(target, source, from, middle, isLess);
        mergeSort(target, source, middle, to, isLess);
        int left = from;
        int right = middle;
        for (int i = from; i < to; i++) {
            meter.step();
            boolean takesRight = left == middle || (right < to && isLess.test(source[right], source[left]));
            target[i] = source[takesRight ? right++ : left++];
        }
    }
}
