package dev.ebb.keyspace.effects;

import org.agrona.collections.LongArrayList;

/**
 * Insertions into the pending effects that are put off until those are drained. Each is a note at a place, and the
 * notes are in order of place. They also mark where messages start and end.
 *
 * <p>A unit's MULTI, and the first digits of a long effect's word count, are known only after the bytes that follow
 * them. Inserting them could need a chunk, and so fail, when the change has already been made. A note needs none.
 */
final class Splices {
    // A positive note is the digits that go before the last one of a word count.
    static final long MULTI = -1;
    static final long EXEC = -2;
    static final long MESSAGE_START = -3;
    static final long MESSAGE_END = -4;

    private static final int KEPT_NOTES = 4096;

    private LongArrayList places = new LongArrayList();
    private LongArrayList notes = new LongArrayList();

    int size() {
        return places.size();
    }

    long place(int index) {
        return places.getLong(index);
    }

    long note(int index) {
        return notes.getLong(index);
    }

    void add(long place, long note) {
        insert(size(), place, note);
    }

    void insert(int index, long place, long note) {
        places.addLong(index, place);
        notes.addLong(index, note);
    }

    void clear() {
        if (size() > KEPT_NOTES) {
            places = new LongArrayList();
            notes = new LongArrayList();
        }
        places.clear();
        notes.clear();
    }
}
