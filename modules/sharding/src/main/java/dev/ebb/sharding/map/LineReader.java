package dev.ebb.sharding.map;

import dev.ebb.base.bytes.Words;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.consensus.setup.PeerAddress;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads a {@link Line} in the order in which it was written. Whatever is malformed ends in an {@link
 * IllegalArgumentException}. Words that are left over are ignored, so a later release can add some at the end.
 */
public final class LineReader {
    private final Iterator<String> words;

    public LineReader(String line) {
        words = Words.split(line).iterator();
    }

    public String text() {
        if (!words.hasNext()) {
            throw new IllegalArgumentException("it has too few words");
        }
        return words.next();
    }

    public long number() {
        return Long.parseLong(text());
    }

    public boolean flag() {
        return number() != 0;
    }

    public <E extends Enum<E>> E constant(Class<E> type) {
        return Enum.valueOf(type, text().toUpperCase(Locale.ROOT));
    }

    public SlotSet slots() {
        return SlotSet.parse(text());
    }

    public PeerAddress address() {
        return PeerAddress.parse(text());
    }

    public <T> @Nullable T optional(Function<LineReader, T> reading) {
        return flag() ? reading.apply(this) : null;
    }

    public <T> List<T> list(Function<LineReader, T> reading) {
        List<T> items = new ArrayList<>();
        for (long left = number(); left > 0; left--) {
            items.add(reading.apply(this));
        }
        return List.copyOf(items);
    }
}
