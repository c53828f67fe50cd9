package dev.ebb.scripting.stdlib;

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
    private static final String SPECIALS = "^$*+?.([%-";

    private final Machine machine;
    private final Meter meter;

    Searches(Machine machine) {
        this.machine = machine;
        meter = machine.meter();
    }

    Varargs find(LuaArguments args) {
        LuaString subject = args.string(1);
        if (args.get(4).toboolean() || args.text(2).chars().noneMatch(letter -> SPECIALS.indexOf(letter) >= 0)) {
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

    private static int start(LuaArguments args) {
        LuaString subject = args.string(1);
        return Math.min(subject.length(), Math.max(0, StringFunctions.fromStart(args.integer(3, 1), subject) - 1));
    }

    private Varargs findPlain(LuaString subject, LuaString wanted, int start) {
        for (int at = start; at <= subject.length() - wanted.length(); at++) {
            int same = 0;
            meter.step();
            while (same < wanted.length() && subject.luaByte(at + same) == wanted.luaByte(same)) {
                meter.step();
                same++;
            }
            if (same == wanted.length()) {
                return LuaValue.varargsOf(LuaValue.valueOf(at + 1), LuaValue.valueOf(at + same));
            }
        }
        return LuaValue.NIL;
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
