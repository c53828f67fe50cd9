package dev.ebb.scripting.stdlib;

import dev.ebb.base.bytes.OffHeap;
import dev.ebb.scripting.vm.Builtin;
import dev.ebb.scripting.vm.LuaArguments;
import dev.ebb.scripting.vm.Machine;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.Output;
import dev.ebb.scripting.vm.ScriptError;
import dev.ebb.scripting.vm.Strings;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** The string functions that take a pattern. */
final class Searches {
    private static final long EACH_BYTE = 0x0101010101010101L;

    private final Machine machine;
    private final Meter meter;

    Searches(Machine machine) {
        this.machine = machine;
        meter = machine.meter();
    }

    Varargs find(LuaArguments args) {
        LuaString subject = args.string(1);
        if (args.get(4).toboolean() || isPlain(args.string(2))) {
            return findPlain(subject, args.string(2), start(args));
        }
        Match match = new Match(subject, args.string(2), true, meter);
        return match.find(start(args))
                ? LuaValue.varargsOf(
                        LuaValue.valueOf(match.start() + 1), LuaValue.valueOf(match.end()), match.captures())
                : LuaValue.NIL;
    }

    Varargs match(LuaArguments args) {
        Match match = new Match(args.string(1), args.string(2), true, meter);
        return match.find(start(args)) ? match.capturesOrWhole() : LuaValue.NIL;
    }

    Varargs matchAll(LuaArguments args) {
        Match match = new Match(args.string(1), args.string(2), false, meter);
        return new Builtin(
                meter,
                "gmatch",
                LuaValue.varargsOf(args.get(1), args.get(2)),
                unused -> match.findNext() ? match.capturesOrWhole() : LuaValue.NONE);
    }

    Varargs replace(LuaArguments args) {
        LuaString subject = args.string(1);
        Match match = new Match(subject, args.string(2), true, meter);
        LuaValue replacement = args.get(3).isstring() ? args.string(3) : args.get(3);
        if (!replacement.isstring() && !replacement.istable() && !replacement.isfunction()) {
            throw args.bad(3, "string/function/table expected");
        }
        int most = args.integer(4, Integer.MAX_VALUE);
        Output result = new Output(meter);
        int count = 0;
        int copied = 0;
        while (count < most && match.findNext()) {
            count++;
            result.add(subject, copied, match.start() - copied);
            copied = match.end();
            if (replacement instanceof LuaString template) {
                expand(template, match, result);
            } else {
                result.add(lookUp(replacement, match));
            }
        }
        return LuaValue.varargsOf(
                result.add(subject, copied, subject.length() - copied).finish(), LuaValue.valueOf(count));
    }

    private static boolean isPlain(LuaString pattern) {
        for (int i = 0; i < pattern.length(); i++) {
            if (isSpecial(pattern.luaByte(i))) {
                return false;
            }
        }
        return true;
    }

    private static boolean isSpecial(int letter) {
        return switch (letter) {
            case '^', '$', '*', '+', '?', '.', '(', '[', '%', '-' -> true;
            default -> false;
        };
    }

    private static int start(LuaArguments args) {
        LuaString subject = args.string(1);
        return Math.min(subject.length(), Math.max(0, StringFunctions.fromStart(args.integer(3, 1), subject) - 1));
    }

    private Varargs findPlain(LuaString subject, LuaString wanted, int start) {
        int last = subject.length() - wanted.length();
        for (int at = start; at <= last; at++) {
            if (wanted.length() > 0) {
                at = skipTo(wanted.luaByte(0), subject, at, last);
            }
            int same = 0;
            while (same < wanted.length() && subject.luaByte(at + same) == wanted.luaByte(same)) {
                same++;
            }
            meter.steps(1 + same);
            if (same == wanted.length()) {
                return LuaValue.varargsOf(LuaValue.valueOf(at + 1), LuaValue.valueOf(at + same));
            }
        }
        return LuaValue.NIL;
    }

    /** The first place that has the letter, or else the last. It looks at eight bytes at a time. */
    private int skipTo(int letter, LuaString subject, int from, int last) {
        int at = from;
        while (at + Long.BYTES <= last && !hasByte(OffHeap.longIn(subject.m_bytes, subject.m_offset + at), letter)) {
            at += Long.BYTES;
        }
        while (at < last && subject.luaByte(at) != letter) {
            at++;
        }
        meter.steps((at - from) / Long.BYTES);
        return at;
    }

    /** A byte that equals the letter becomes zero, and only a zero gains its top bit when one is taken from it. */
    private static boolean hasByte(long word, int letter) {
        long differences = word ^ (letter * EACH_BYTE);
        return ((differences - EACH_BYTE) & ~differences & (EACH_BYTE << 7)) != 0;
    }

    private void expand(LuaString template, Match match, Output result) {
        for (int i = 0; i < template.length(); i++) {
            meter.step();
            int letter = template.luaByte(i);
            if (letter != '%') {
                result.add(letter);
                continue;
            }
            int escaped = ++i < template.length() ? template.luaByte(i) : 0;
            if (escaped < '0' || escaped > '9') {
                result.add(escaped);
                continue;
            }
            LuaString capture = Strings.coerce(
                    escaped == '0' ? match.whole() : match.capturesOrWhole().arg(escaped - '0'));
            if (capture == null) {
                throw ScriptError.of("invalid capture index");
            }
            result.add(capture);
        }
    }

    private LuaString lookUp(LuaValue source, Match match) {
        Varargs captures = match.capturesOrWhole();
        LuaValue value = source.istable()
                ? source.get(captures.arg1())
                : machine.call(source, captures).arg1();
        LuaString text = value.toboolean() ? Strings.coerce(value) : match.whole();
        if (text == null) {
            throw ScriptError.of("invalid replacement value (a " + value.typename() + ")");
        }
        return text;
    }
}
