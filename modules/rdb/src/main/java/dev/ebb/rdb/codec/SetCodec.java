package dev.ebb.rdb.codec;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.ValueType;
import dev.ebb.keyspace.sets.SetValue;
import dev.ebb.rdb.format.Listpack;
import dev.ebb.rdb.format.RdbFormatException;
import dev.ebb.rdb.format.RdbInput;
import dev.ebb.rdb.format.RdbOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.agrona.collections.MutableLong;

/**
 * Sets, which are written as {@code PLAIN}. Each of the other forms is one string.
 *
 * <pre>
 * PLAIN   | count | member ... |
 * INTSET  | width: 4 | count: 4 | little-endian number: 2, 4 or 8 ... |
 * </pre>
 */
final class SetCodec implements ValueCodec<SetValue> {
    private static final int PLAIN = 2;
    private static final int INTSET = 11;
    private static final int LISTPACK = 20;
    private static final int MEMBERS_PER_STEP = 16;

    @Override
    public ValueType<SetValue> type() {
        return SetValue.TYPE;
    }

    @Override
    public Set<Integer> readForms() {
        return Set.of(PLAIN, INTSET, LISTPACK);
    }

    @Override
    public int form(SetValue set) {
        return PLAIN;
    }

    @Override
    public Remainder write(SetValue set, RdbOutput output) {
        output.length(set.size());
        if (!set.isBig()) {
            set.forEach(output::string);
            return Remainder.NONE;
        }
        MutableLong cursor = new MutableLong();
        return next -> {
            int start = next.size();
            do {
                cursor.set(set.scan(cursor.get(), MEMBERS_PER_STEP, next::string));
            } while (cursor.get() != 0 && next.size() - start < next.sliceBytes());
            return cursor.get() == 0;
        };
    }

    @Override
    public SetValue read(int form, RdbInput input, Destination destination) throws IOException {
        SetValue set = destination.create(SetValue.TYPE);
        if (form == PLAIN) {
            for (int left = input.count(); left > 0; left--) {
                add(set, input.string());
            }
        } else {
            for (Slice member : form == INTSET ? decodeIntset(input.string()) : Listpack.decode(input.string())) {
                add(set, member);
            }
        }
        return set;
    }

    private static List<Slice> decodeIntset(Slice bytes) throws IOException {
        RdbInput input = new RdbInput(bytes);
        long width = input.littleEndian(4);
        long count = input.littleEndian(4);
        if ((width != Short.BYTES && width != Integer.BYTES && width != Long.BYTES)
                || input.position() + width * count != bytes.length()) {
            throw new RdbFormatException("an intset does not match its header");
        }
        List<Slice> members = new ArrayList<>();
        while (members.size() < count) {
            members.add(Slice.of(input.signedLittleEndian((int) width)));
        }
        return members;
    }

    private static void add(SetValue set, Slice member) throws RdbFormatException {
        if (!set.add(member)) {
            throw new RdbFormatException("a set holds a member twice");
        }
    }
}
