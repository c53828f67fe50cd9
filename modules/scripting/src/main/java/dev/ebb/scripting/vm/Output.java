package dev.ebb.scripting.vm;

import dev.ebb.base.bytes.ByteSink;
import org.luaj.vm2.LuaString;

/** A string in the making, which counts against the script's memory as it grows. */
public final class Output {
    private final ByteSink bytes = new ByteSink();
    private final Meter meter;

    public Output(Meter meter) {
        this.meter = meter;
    }

    public int size() {
        return bytes.size();
    }

    public Output add(int oneByte) {
        meter.hold(1);
        bytes.append(oneByte);
        return this;
    }

    public Output add(LuaString string) {
        return add(string, 0, string.m_length);
    }

    public Output add(LuaString string, int from, int count) {
        meter.hold(count);
        bytes.append(string.m_bytes, string.m_offset + from, count);
        return this;
    }

    public Output add(String text) {
        meter.hold(text.length());
        int at = bytes.claim(text.length());
        byte[] array = bytes.array();
        for (int i = 0; i < text.length(); i++) {
            array[at + i] = (byte) text.charAt(i);
        }
        return this;
    }

    public Output repeat(int oneByte, int count) {
        for (int i = 0; i < count; i++) {
            add(oneByte);
        }
        return this;
    }

    /** The low bytes of a number, eight at most. */
    public Output add(long number, int count, boolean isBigEndian) {
        meter.hold(count);
        if (isBigEndian) {
            bytes.appendBigEndian(number, count);
        } else {
            bytes.appendLittleEndian(number, count);
        }
        return this;
    }

    public LuaString finish() {
        meter.releaseTo(meter.held() - bytes.size());
        return LuaString.valueUsing(bytes.toBytes());
    }
}
