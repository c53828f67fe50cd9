package dev.ebb.rdb.codec;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.ValueType;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.rdb.format.RdbInput;
import dev.ebb.rdb.format.RdbOutput;
import java.io.IOException;
import java.util.Set;

/** Strings. A big one is written in slices. It is not compressed, because the packed length would have to come first. */
final class StringCodec implements ValueCodec<StringValue> {
    private static final int STRING = 0;

    @Override
    public ValueType<StringValue> type() {
        return StringValue.TYPE;
    }

    @Override
    public Set<Integer> readForms() {
        return Set.of(STRING);
    }

    @Override
    public int form(StringValue value) {
        return STRING;
    }

    @Override
    public Remainder write(StringValue value, RdbOutput output) {
        if (!value.isBig()) {
            output.string(value.bytes());
            return Remainder.NONE;
        }
        output.length(value.length());
        Slice rest = value.bytes().part(0, value.length());
        return next -> {
            int count = Math.min(next.sliceBytes(), rest.length());
            next.append(rest.part(0, count));
            return rest.wrap(rest, count, rest.length() - count).isEmpty();
        };
    }

    @Override
    public StringValue read(int form, RdbInput input, Destination destination) throws IOException {
        return destination.put(StringValue.TYPE, input.string());
    }
}
