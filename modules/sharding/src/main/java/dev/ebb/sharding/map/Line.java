package dev.ebb.sharding.map;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.slots.SlotSet;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Builds one line of words, with the quoting of a configuration file. Records and messages are written so. */
public final class Line {
    /** Something that {@link LineReader} can read back, given its own reading method. */
    public interface Part {
        void writeTo(Line line);
    }

    private final StringJoiner words = new StringJoiner(" ");

    public static Line of(Part part) {
        return new Line().add(part);
    }

    public Line add(String word) {
        words.add(Words.quoteIfNeeded(Slice.of(word)));
        return this;
    }

    public Line add(long number) {
        return add(Long.toString(number));
    }

    public Line add(boolean flag) {
        return add(flag ? 1 : 0);
    }

    public Line add(Enum<?> constant) {
        return add(constant.name().toLowerCase(Locale.ROOT));
    }

    public Line add(SlotSet slots) {
        return add(slots.toString());
    }

    public Line add(Part part) {
        part.writeTo(this);
        return this;
    }

    public Line addOptional(@Nullable Part part) {
        return part == null ? add(false) : add(true).add(part);
    }

    public Line addAll(List<? extends Part> parts) {
        add(parts.size());
        parts.forEach(this::add);
        return this;
    }

    /** For items whose {@code toString} is all there is to them, such as addresses. */
    public Line addTexts(List<?> items) {
        add(items.size());
        items.forEach(item -> add(item.toString()));
        return this;
    }

    @Override
    public String toString() {
        return words.toString();
    }
}
