package dev.ebb.rdb.codec;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.streams.EntryCursor;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.rdb.format.Listpack;
import dev.ebb.rdb.format.RdbFormatException;
import dev.ebb.rdb.format.RdbInput;
import dev.ebb.rdb.format.RdbOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A run of a stream's entries as RDB holds it: a raw base id, and a listpack.
 *
 * <pre>
 * listpack  | live count | deleted count | name count | name ... | 0 | entry ... |
 * entry     | flags | ms less the base's | sequence less the base's | fields | how many elements that was |
 * fields    | count | name | value | ...      or, with the listpack's own names,     | value ... |
 * </pre>
 */
final class StreamNodes {
    private static final int ID_BYTES = 16;
    private static final int DELETED = 1;
    private static final int SAME_NAMES = 2;
    private static final int LEADING_ELEMENTS = 3;

    private StreamNodes() {}

    static void writeRawId(StreamId id, RdbOutput output) {
        output.appendBigEndian(id.ms(), Long.BYTES);
        output.appendBigEndian(id.sequence(), Long.BYTES);
    }

    static StreamId readRawId(RdbInput input) throws IOException {
        return rawId(input.bytes(ID_BYTES));
    }

    /** Writes the chunk whose first entry the cursor is on, and leaves it on the last. */
    static void write(EntryCursor entries, RdbOutput output) {
        StreamId base = entries.id();
        int count = entries.chunkLength();
        List<Slice> names = new ArrayList<>();
        while (2 * names.size() < entries.wordCount()) {
            names.add(entries.nextWord().copy());
            entries.nextWord();
        }
        Listpack node = new Listpack().add(count).add(0).add(names.size());
        names.forEach(node::add);
        node.add(0);
        writeEntry(entries, base, names, node);
        for (int i = 1; i < count && entries.next(); i++) {
            writeEntry(entries, base, names, node);
        }
        output.length(ID_BYTES);
        writeRawId(base, output);
        node.writeTo(output);
    }

    /** Appends a node's entries to a stream. */
    static void read(RdbInput input, StreamValue stream) throws IOException {
        StreamId base = rawId(input.string());
        Elements node = new Elements(Listpack.decode(input.string()));
        long expectedLength = stream.length() + node.integer();
        long deleted = node.integer();
        List<Slice> names = node.take(node.integer());
        check(node.integer() == 0, "a malformed node");
        while (node.hasMore()) {
            int start = node.position;
            long flags = node.integer();
            StreamId id = new StreamId(base.ms() + node.integer(), base.sequence() + node.integer());
            List<Slice> words =
                    (flags & SAME_NAMES) == 0 ? node.take(2 * node.integer()) : paired(names, node.take(names.size()));
            check(node.position - start == node.integer() && !words.isEmpty(), "a malformed entry");
            if ((flags & DELETED) == 0) {
                check(id.isAfter(stream.lastId()), "entries out of order");
                check(StreamValue.fitsOneEntry(words), "an entry that is too large");
                stream.append(id, words);
            } else {
                deleted--;
            }
        }
        check(stream.length() == expectedLength && deleted == 0, "a node that miscounts its entries");
    }

    static void check(boolean isSound, String fault) throws RdbFormatException {
        if (!isSound) {
            throw new RdbFormatException("a stream has " + fault);
        }
    }

    private static void writeEntry(EntryCursor entry, StreamId base, List<Slice> names, Listpack node) {
        boolean sameNames = hasNames(entry, names);
        int words = entry.wordCount();
        node.add(sameNames ? SAME_NAMES : 0)
                .add(entry.id().ms() - base.ms())
                .add(entry.id().sequence() - base.sequence());
        if (!sameNames) {
            node.add(words / 2);
        }
        entry.rewindWords();
        for (int i = 0; i < words; i++) {
            Slice word = entry.nextWord();
            if (!sameNames || i % 2 == 1) {
                node.add(word);
            }
        }
        node.add(LEADING_ELEMENTS + (sameNames ? words / 2 : words + 1));
    }

    private static boolean hasNames(EntryCursor entry, List<Slice> names) {
        entry.rewindWords();
        boolean same = entry.wordCount() == 2 * names.size();
        for (int i = 0; same && i < names.size(); i++) {
            same = entry.nextWord().equals(names.get(i));
            entry.nextWord();
        }
        return same;
    }

    private static List<Slice> paired(List<Slice> names, List<Slice> values) {
        List<Slice> words = new ArrayList<>(2 * names.size());
        for (int i = 0; i < names.size(); i++) {
            words.add(names.get(i));
            words.add(values.get(i));
        }
        return words;
    }

    private static StreamId rawId(Slice bytes) throws RdbFormatException {
        check(bytes.length() == ID_BYTES, "an id of the wrong size");
        return new StreamId(Long.reverseBytes(bytes.longAt(0)), Long.reverseBytes(bytes.longAt(Long.BYTES)));
    }

    private static final class Elements {
        private final List<Slice> all;
        private int position;

        Elements(List<Slice> all) {
            this.all = all;
        }

        boolean hasMore() {
            return position < all.size();
        }

        List<Slice> take(long count) throws RdbFormatException {
            check(count >= 0 && count <= all.size() - position, "a node that ends too early");
            position += (int) count;
            return all.subList(position - (int) count, position);
        }

        long integer() throws RdbFormatException {
            Slice element = take(1).get(0);
            check(Numbers.isLong(element), "text where a number belongs");
            return Numbers.parseOrMin(element);
        }
    }
}
