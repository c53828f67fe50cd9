package dev.ebb.keyspace.streams;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.store.Extension;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a stream remembers in order to drop the repeats of idempotent producers. It is a view of some fields of the
 * stream's root, which link to a block once the stream has had a producer or has been given a window of its own.
 *
 * <pre>
 * fields  | the window's seconds: 4 | its most ids: 4 | block |
 * block   | ids | ids ever added | duplicates | the producer that was swept last | producers, by name |
 * </pre>
 *
 * <p>Only a primary decides whether a request is a repeat, and a replay never asks. So a copy may still store ids that its
 * primary has freed, but it must not free one that its primary would honour: it may be promoted, or give its data to a
 * server that is. A copy therefore frees old ids only up to the time of the entry that it is recording, and never the last
 * of them, which go when the primary's {@link ProducerSweep} says so.
 *
 * <p>A producer's ids go strictly in their order of arrival, whether by age or by number. Forgetting sooner or later
 * therefore never changes which of the others are kept.
 */
public final class Producers {
    private static final int SECONDS = 0;
    private static final int MAX_IDS = 4;
    private static final int BLOCK = 8;
    static final int FIELD_BYTES = 16;

    private static final int ID_COUNT = 0;
    private static final int ADDED = 8;
    private static final int DUPLICATES = 16;
    private static final int LAST_SWEPT = 24;
    private static final int BY_NAME = 32;
    private static final int BLOCK_BYTES = BY_NAME + NamedBlocks.HEADER_BYTES;

    private final Entry entry;
    private final Memory memory;
    private final int fieldsAt;
    private final NamedBlocks byName;

    Producers(Entry entry, int fieldsAt) {
        this.entry = entry;
        this.fieldsAt = fieldsAt;
        memory = entry.memory();
        byName = new NamedBlocks(entry, Producer.FIELD_BYTES);
    }

    public IdempotencyWindow window() {
        return new IdempotencyWindow(
                memory.getInt(entry.root(), fieldsAt + SECONDS), memory.getInt(entry.root(), fieldsAt + MAX_IDS));
    }

    public long count() {
        return isUsed() ? byName().size() : 0;
    }

    /** How many idempotent ids are remembered, of all producers together. */
    public long idCount() {
        return figure(ID_COUNT);
    }

    public long idsAdded() {
        return figure(ADDED);
    }

    public long duplicates() {
        return figure(DUPLICATES);
    }

    /** Every producer, in no useful order. */
    public Stream<Producer> all() {
        return isUsed() ? byName().all().mapToObj(this::producerAt) : Stream.empty();
    }

    /** The entry that was added for an idempotent id, if that is still stored. Its window may have passed. */
    public @Nullable StreamId find(Slice producerName, Slice idempotentId) {
        Producer producer = producer(producerName);
        return producer == null ? null : producer.find(idempotentId);
    }

    /** Gives the stream a window of its own, and forgets every id. */
    public void configure(IdempotencyWindow window) {
        entry.beginChange();
        if (!window.isDefault()) {
            allocateBlock();
        }
        setWindow(window);
        if (isUsed()) {
            boolean emptied = false;
            while (!emptied) {
                emptied = disposeSomeProducers();
            }
            memory.putLong(block(), ID_COUNT, 0);
        }
        noteHolding();
    }

    /** Remembers an idempotent id, in place of an older use of it. If the producer then has too many, its oldest goes. */
    public void remember(Slice producerName, Slice idempotentId, StreamId entryId) {
        remember(producerName, idempotentId, entryId, () -> {});
    }

    /** The same, together with the step that adds the entry. If memory runs out, neither the id nor the entry is added. */
    public void remember(Slice producerName, Slice idempotentId, StreamId entryId, Runnable addEntry) {
        entry.beginChange();
        allocateBlock();
        Producer known = producer(producerName);
        Producer producer = known == null ? producerAt(byName().add(producerName)) : known;
        long oldSize = producer.size();
        try {
            producer.remove(idempotentId);
            producer.add(idempotentId, entryId);
            addEntry.run();
            add(ADDED, 1);
            if (producer.size() > window().maxIds()) {
                producer.removeOldest();
            }
        } catch (MemoryExhaustedException e) {
            producer.remove(idempotentId);
            throw e;
        } finally {
            settle(producer, oldSize);
        }
    }

    public void countDuplicate() {
        setCounts(idsAdded(), duplicates() + 1);
    }

    public void setCounts(long idsAdded, long duplicates) {
        if (isUsed() || idsAdded != 0 || duplicates != 0) {
            entry.beginChange();
            allocateBlock();
            memory.putLong(block(), ADDED, idsAdded);
            memory.putLong(block(), DUPLICATES, duplicates);
        }
    }

    /**
     * Forgets ids whose window has passed, going on from the producer where it last stopped. That is no change to the
     * data, so the caller must see to it that no snapshot is reading the stream.
     *
     * @param maxSteps how many ids it may forget and producers it may pass, together
     * @return how many ids it forgot
     */
    public long forgetPassed(long nowMs, int maxSteps) {
        IdempotencyWindow window = window();
        long oldCount = idCount();
        int steps = maxSteps;
        for (long unvisited = count(); unvisited > 0 && steps > 0; unvisited--) {
            Producer producer = producerAt(byName().following(figure(LAST_SWEPT)));
            long oldSize = producer.size();
            while (steps > 0 && producer.size() > 0 && window.hasPassed(producer.oldestEntryId(), nowMs)) {
                producer.removeOldest();
                steps--;
            }
            if (steps > 0) {
                memory.putLong(block(), LAST_SWEPT, byName().handle(producer.block()));
                steps--;
            }
            settle(producer, oldSize);
        }
        return oldCount - idCount();
    }

    /**
     * Sets the window and keeps the ids, unlike {@link #configure}. It does not make the stream hold the extension, so
     * it suits a new stream, whose window comes from the directives.
     */
    public void setWindow(IdempotencyWindow window) {
        entry.beginChange();
        memory.putInt(entry.root(), fieldsAt + SECONDS, window.seconds());
        memory.putInt(entry.root(), fieldsAt + MAX_IDS, window.maxIds());
    }

    void copyFrom(Producers original) {
        setWindow(original.window());
        if (original.isUsed()) {
            allocateBlock();
            original.all()
                    .forEach(producer -> producer.messages()
                            .forEach(message -> remember(producer.name(), message.idempotentId(), message.entryId())));
            setCounts(original.idsAdded(), original.duplicates());
        }
    }

    /** Frees a piece, and returns whether all is gone. */
    boolean disposeSome() {
        if (isUsed() && disposeSomeProducers()) {
            entry.free(block());
            setBlock(Memory.NULL);
        }
        return !isUsed();
    }

    boolean relocateSome() {
        if (!isUsed()) {
            return true;
        }
        setBlock(entry.relocate(block()));
        return byName().relocateSome(block -> producerAt(block).relocateSome());
    }

    void rewind() {
        if (isUsed()) {
            byName().rewind();
        }
    }

    /** Brings the totals in line with a producer that has changed, and removes it if it has no id left. */
    private void settle(Producer producer, long oldSize) {
        add(ID_COUNT, producer.size() - oldSize);
        if (producer.size() == 0) {
            byName().remove(producer.block());
        }
        noteHolding();
    }

    private void noteHolding() {
        boolean holds = isUsed() && (idCount() > 0 || !window().isDefault());
        if (holds != entry.record().holds(Extension.IDEMPOTENT_STREAMS)) {
            entry.setHolding(Extension.IDEMPOTENT_STREAMS, holds);
        }
    }

    private boolean disposeSomeProducers() {
        return byName().disposeSome(block -> producerAt(block).disposeSome());
    }

    private void allocateBlock() {
        if (!isUsed()) {
            setBlock(entry.allocate(BLOCK_BYTES));
            memory.zero(block(), 0, BLOCK_BYTES);
            noteHolding();
        }
    }

    private @Nullable Producer producer(Slice name) {
        long found = isUsed() ? byName().find(name) : Memory.NULL;
        return found == Memory.NULL ? null : producerAt(found);
    }

    private Producer producerAt(long producerBlock) {
        return new Producer(entry, byName, producerBlock);
    }

    private long figure(int at) {
        return isUsed() ? memory.getLong(block(), at) : 0;
    }

    private void add(int at, long difference) {
        memory.putLong(block(), at, figure(at) + difference);
    }

    private NamedBlocks byName() {
        return byName.open(block(), BY_NAME);
    }

    private boolean isUsed() {
        return block() != Memory.NULL;
    }

    private long block() {
        return memory.getLong(entry.root(), fieldsAt + BLOCK);
    }

    private void setBlock(long block) {
        memory.putLong(entry.root(), fieldsAt + BLOCK, block);
    }
}
