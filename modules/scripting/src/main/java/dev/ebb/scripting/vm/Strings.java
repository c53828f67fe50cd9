package dev.ebb.scripting.vm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaInteger;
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

    /** Unlike a substring, it does not keep the whole alive. */
    public static LuaString copyOf(LuaString whole, int from, int to) {
        return LuaString.valueUsing(Arrays.copyOfRange(whole.m_bytes, whole.m_offset + from, whole.m_offset + to));
    }

    public static String text(LuaString string) {
        return new String(string.m_bytes, string.m_offset, string.m_length, ISO_8859_1);
    }

    public static Slice view(LuaString string) {
        return new Slice().wrap(string.m_bytes, string.m_offset, string.m_length);
    }

    /** Orders by unsigned bytes, as Lua does. LuaJ takes them as signed. */
    static int compare(LuaString one, LuaString other) {
        return Arrays.compareUnsigned(
                one.m_bytes,
                one.m_offset,
                one.m_offset + one.m_length,
                other.m_bytes,
                other.m_offset,
                other.m_offset + other.m_length);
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
        if (value instanceof LuaInteger whole) {
            byte[] digits = new byte[Numbers.width(whole.v)];
            Numbers.write(whole.v, digits, digits.length);
            return LuaString.valueUsing(digits);
        }
        return value instanceof LuaNumber ? of(NumberText.format(value.todouble())) : null;
    }
}
