package dev.ebb.scripting.vm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.bytes.Slice;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;

/** Lua's strings are bytes. As Java text, each byte is one character. */
public final class Strings {
    private Strings() {}

    public static LuaString of(String text) {
        return LuaString.valueUsing(text.getBytes(ISO_8859_1));
    }

    public static LuaString of(Slice bytes) {
        return LuaString.valueUsing(bytes.toBytes());
    }

    public static String text(LuaString string) {
        return new String(string.m_bytes, string.m_offset, string.m_length, ISO_8859_1);
    }

    public static Slice view(LuaString string) {
        return new Slice().wrap(string.m_bytes, string.m_offset, string.m_length);
    }

    /** LuaJ's own {@code isstring} is true of numbers too. */
    public static boolean is(LuaValue value) {
        return value instanceof LuaString;
    }

    /** A string as it is, a number as Lua prints it, and null for anything else. */
    public static @Nullable LuaString coerce(LuaValue value) {
        if (value instanceof LuaString string) {
            return string;
        }
        return value instanceof LuaNumber ? of(NumberText.format(value.todouble())) : null;
    }
}
