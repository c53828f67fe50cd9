package dev.ebb.resp;

import dev.ebb.base.bytes.Slice;
import java.util.Arrays;
import java.util.List;

/** A decoded reply, for clients and tests. The server itself writes replies straight to bytes. */
public sealed interface Reply {
    static Reply ok() {
        return new Status("OK");
    }

    static Reply nil() {
        return new Nil();
    }

    static Reply integer(long value) {
        return new Int(value);
    }

    static Reply bulk(String text) {
        return new Bulk(Slice.of(text));
    }

    static Reply array(Reply... items) {
        return new Aggregate(Shape.ARRAY, List.of(items));
    }

    static Reply bulks(String... texts) {
        return new Aggregate(Shape.ARRAY, Arrays.stream(texts).map(Reply::bulk).toList());
    }

    /** The text of a reply that is not an aggregate or nil. */
    default String text() {
        throw new IllegalStateException("not text: " + this);
    }

    /** The contents of a bulk or a verbatim string, which need not be text. */
    default Slice bytes() {
        throw new IllegalStateException("not a string: " + this);
    }

    default long number() {
        throw new IllegalStateException("not an integer: " + this);
    }

    /** An aggregate's elements; a map's keys and values take turns. */
    default List<Reply> items() {
        throw new IllegalStateException("not an aggregate: " + this);
    }

    record Status(@Override String text) implements Reply {}

    record Failure(@Override String text) implements Reply {}

    record Int(@Override long number) implements Reply {
        @Override
        public String text() {
            return Long.toString(number);
        }
    }

    record Bulk(@Override Slice bytes) implements Reply {
        @Override
        public String text() {
            return bytes.toString();
        }
    }

    record Nil() implements Reply {}

    record Bool(boolean truth) implements Reply {}

    /** A double, as it was spelt. */
    record Real(@Override String text) implements Reply {}

    record BigNumber(@Override String text) implements Reply {}

    record Verbatim(String format, @Override Slice bytes) implements Reply {
        @Override
        public String text() {
            return bytes.toString();
        }
    }

    record Aggregate(Shape shape, @Override List<Reply> items) implements Reply {}

    enum Shape {
        ARRAY,
        MAP,
        SET,
        PUSH
    }
}
