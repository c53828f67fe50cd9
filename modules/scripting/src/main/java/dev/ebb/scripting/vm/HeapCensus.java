package dev.ebb.scripting.vm;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaFunction;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Prototype;
import org.luaj.vm2.Varargs;

/** Adds up the memory that running code can reach. The shared, read-only tables are not its own. */
final class HeapCensus {
    private static final int REFERENCE_BYTES = 8;
    private static final int NUMBER_BYTES = 24;
    /** A shorter string is counted wherever it appears, which costs less than remembering it. */
    private static final int SHARED_STRING_BYTES = 64;

    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Deque<LuaValue> toOpen = new ArrayDeque<>();
    private long bytes;

    private HeapCensus() {}

    static long of(Frames frames, Varargs arguments, Iterable<Varargs> pinned) {
        HeapCensus census = new HeapCensus();
        census.countAll(arguments);
        pinned.forEach(census::countShared);
        for (int level = 1; level <= frames.depth(); level++) {
            Frame frame = frames.at(level);
            census.count(frame.closure());
            for (int register = 0; register < frame.size(); register++) {
                census.count(frame.peek(register));
            }
            census.countAll(frame.varargs);
        }
        while (!census.toOpen.isEmpty()) {
            census.open(census.toOpen.pop());
        }
        return census.bytes;
    }

    private void countAll(Varargs values) {
        for (int i = values.narg(); i > 0; i--) {
            count(values.arg(i));
        }
    }

    /** Pinned values are usually held elsewhere too, so this skips those that would be counted twice. */
    private void countShared(Varargs values) {
        for (int i = values.narg(); i > 0; i--) {
            LuaValue value = values.arg(i);
            if (value.istable() || value.isfunction() || Meter.textBytes(value) >= SHARED_STRING_BYTES) {
                count(value);
            }
        }
    }

    private void count(@Nullable LuaValue value) {
        bytes += REFERENCE_BYTES;
        if (value instanceof LuaString string) {
            int length = string.m_bytes.length;
            bytes += length < SHARED_STRING_BYTES || seen.add(string.m_bytes) ? Meter.SLOT_BYTES + length : 0;
        } else if (value instanceof LuaNumber) {
            bytes += NUMBER_BYTES;
        } else if ((value instanceof LuaFunction || (value instanceof LuaTable && !(value instanceof ReadOnlyTable)))
                && seen.add(value)) {
            bytes += Meter.TABLE_BYTES;
            toOpen.push(value);
        }
    }

    private void open(LuaValue value) {
        if (value instanceof ScriptTable table) {
            bytes += table.longKeyBytes();
            count(table.getmetatable());
            long least = bytes + table.capacityBytes();
            for (Varargs pair = table.next(LuaValue.NIL); !pair.isnil(1); pair = table.next(pair.arg1())) {
                if (!pair.arg1().isinttype()) {
                    count(pair.arg1());
                }
                count(pair.arg(2));
            }
            bytes = Math.max(bytes, least);
        } else if (value instanceof Closure closure) {
            for (Upvalue variable : closure.upvalues) {
                count(variable.get());
            }
            countCode(closure.prototype);
        } else if (value instanceof Builtin builtin) {
            countAll(builtin.kept());
        }
    }

    private void countCode(Prototype code) {
        if (seen.add(code)) {
            bytes += Meter.TABLE_BYTES + 2L * Integer.BYTES * code.code.length;
            countAll(LuaValue.varargsOf(code.k));
            Stream.of(code.p).forEach(this::countCode);
        }
    }
}
