package dev.ebb.rdb.codec;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Words;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.ValueType;
import dev.ebb.rdb.format.ModuleRecords;
import dev.ebb.rdb.format.RdbInput;
import dev.ebb.rdb.format.RdbOutput;
import dev.ebb.rdb.format.UnsupportedDataException;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The codecs of all data types. */
public final class ValueCodecs {
    private static final int EARLY_MODULE = 6;
    private static final int MODULE = 7;
    private static final int ARRAY = 28;

    private static final List<ValueCodec<?>> ALL =
            List.of(new StringCodec(), new ListCodec(), new SetCodec(), new StreamCodec(), new SortedSetCodec());

    private final @Nullable ValueCodec<?>[] byForm = new ValueCodec<?>[256];
    private final @Nullable ValueCodec<?>[] byTypeId = new ValueCodec<?>[ValueType.MAX_TYPES];

    public ValueCodecs(Dialect dialect) {
        ALL.forEach(this::add);
        add(new HashCodec(dialect));
    }

    public int form(Value value) {
        return form(codecOf(value), value);
    }

    public ValueCodec.Remainder begin(Value value, RdbOutput output) {
        return begin(codecOf(value), value, output);
    }

    public void writeWhole(Value value, RdbOutput output) {
        begin(value, output).writeAll(output);
    }

    public Value read(int form, RdbInput input, Destination destination) throws IOException {
        ValueCodec<?> codec = byForm[form];
        if (codec == null) {
            throw new UnsupportedDataException("key " + Words.quote(destination.key()) + " holds "
                    + describe(form, input) + ", which Ebb cannot load");
        }
        return codec.read(form, input, destination);
    }

    private void add(ValueCodec<?> codec) {
        byTypeId[codec.type().id()] = codec;
        codec.readForms().forEach(form -> byForm[form] = codec);
    }

    private ValueCodec<?> codecOf(Value value) {
        return requireNonNull(byTypeId[value.type().id()]);
    }

    private static <V extends Value> int form(ValueCodec<V> codec, Value value) {
        return codec.form(codec.type().valueClass().cast(value));
    }

    private static <V extends Value> ValueCodec.Remainder begin(ValueCodec<V> codec, Value value, RdbOutput output) {
        return codec.write(codec.type().valueClass().cast(value), output);
    }

    private static String describe(int form, RdbInput input) throws IOException {
        String name = switch (form) {
            case EARLY_MODULE, MODULE -> "a module's value of type " + ModuleRecords.readTypeName(input);
            case ARRAY -> "an array";
            default -> "a value";
        };
        return name + " (RDB type " + form + ")";
    }
}
