package dev.ebb.tools.recovery;

import dev.ebb.base.bytes.Slice;
import dev.ebb.client.Remote;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.collections.ExpiringCollection;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.rdb.codec.DumpPayloads;
import dev.ebb.rdb.format.UnsupportedDataException;
import dev.ebb.tools.sources.DataSet;
import dev.ebb.tools.sources.KeyVisitor;
import dev.ebb.tools.sources.Progress;
import dev.ebb.tools.spill.SpillFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LongSummaryStatistics;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Puts chosen keys back into a running server. Each goes in one RESTORE, so it arrives whole or not at all.
 *
 * <p>An RDB file proves to be sound only at its checksum, which comes last. So the source is first read to its end, and
 * the chosen keys wait in a temporary file. A damaged source thus writes nothing.
 *
 * @param replaces whether a key that the target has is overwritten
 * @param wallMs the time, in milliseconds since 1970
 */
public record KeyRestore(
        KeyPatterns chosen, Remote target, boolean replaces, Path temporaryFolder, LongSupplier wallMs) {
    /** On its way to the socket, a payload is on the heap about this many times. */
    private static final int COPIES_OF_A_PAYLOAD = 6;

    /** @throws IOException only if nothing was written */
    public RestoreTally from(DataSet source, Progress progress) throws IOException {
        TargetTraits traits = TargetTraits.of(target);
        RestoreTally tally = new RestoreTally();
        try (SpillFile<DumpedKey> spool = new SpillFile<>(temporaryFolder, DumpedKey::read)) {
            try {
                source.forEachKey(new Collector(traits, spool, tally), progress);
                spool.flush();
            } catch (IOException e) {
                throw new IOException(e.getMessage() + ". Nothing was written to " + target, e);
            }
            send(spool, tally, progress);
        }
        return tally;
    }

    private void send(SpillFile<DumpedKey> spool, RestoreTally tally, Progress progress) {
        long totalKeys = tally.total() + spool.count();
        String step = "Writing to " + target;
        try (RestoreTarget server = new RestoreTarget(target, replaces, tally)) {
            spool.forEach(item -> {
                // With REPLACE, a key that is past its deadline would delete the one that the target has.
                if (item.goneMs() <= wallMs.getAsLong()) {
                    tally.add(RestoreTally.Fate.EXPIRED, 1);
                } else {
                    server.put(item);
                }
                progress.report(step, tally.total(), totalKeys);
            });
            server.flush();
        } catch (IOException e) {
            tally.fail("writing to " + target + " failed: " + e.getMessage(), totalKeys - tally.total());
        }
    }

    /** When the key expires, or the last of its fields or members does. */
    private static long goneMs(Value value) {
        long keyMs = value.hasDeadline() ? value.deadlineMs() : Long.MAX_VALUE;
        if (!(value instanceof ExpiringCollection collection)) {
            return keyMs;
        }
        LongSummaryStatistics deadlines = new LongSummaryStatistics();
        collection.forEachStoredDeadline((name, deadlineMs) -> deadlines.accept(deadlineMs));
        return deadlines.getCount() == collection.storedSize() ? Math.min(keyMs, deadlines.getMax()) : keyMs;
    }

    /** Turns the chosen keys into the payloads that the target takes. */
    private final class Collector implements KeyVisitor {
        private final DumpPayloads payloads = new DumpPayloads();
        private final TargetTraits traits;
        private final SpillFile<DumpedKey> spool;
        private final RestoreTally tally;
        private @Nullable Integer firstDatabase;

        Collector(TargetTraits traits, SpillFile<DumpedKey> spool, RestoreTally tally) {
            this.traits = traits;
            this.spool = spool;
            this.tally = tally;
        }

        @Override
        public boolean wants(int database, Slice key) {
            return chosen.matches(key);
        }

        @Override
        public void visit(int sourceDatabase, Value value) throws IOException {
            int database = targetOf(sourceDatabase);
            long goneMs = goneMs(value);
            if (goneMs <= wallMs.getAsLong()) {
                tally.add(RestoreTally.Fate.EXPIRED, 1);
                return;
            }
            String obstacle = obstacleTo(value);
            if (obstacle != null) {
                tally.refuse(database, value.key(), obstacle);
                return;
            }
            Slice payload = traits.isValkey()
                    ? payloads.writeForValkey(value)
                    : payloads.writeForRedis(value, traits.rdbVersion());
            if (payload.length() > traits.maxPayloadBytes()) {
                String limit = "proto-max-bulk-len, " + traits.maxPayloadBytes() + " bytes";
                tally.refuse(database, value.key(), "the value is larger than the target's " + limit);
                return;
            }
            long deadlineMs = value.hasDeadline() ? value.deadlineMs() : 0;
            spool.add(new DumpedKey(database, value.key(), deadlineMs, goneMs, value.isLock(), payload));
        }

        @Override
        public void visitUnsupported(int sourceDatabase, Slice key, UnsupportedDataException problem)
                throws IOException {
            tally.refuse(targetOf(sourceDatabase), key, "Ebb cannot read the value, which may be a module's");
        }

        @Override
        public void visitDataTime(Instant lastChange) {
            tally.noteDataTime(lastChange);
        }

        private @Nullable String obstacleTo(Value value) {
            if (value.holds(Extension.MEMBER_DEADLINES) && !traits.isEbb()) {
                return "only Ebb can hold " + Extension.MEMBER_DEADLINES.description();
            }
            if (value.memoryBytes() >= Integer.MAX_VALUE) {
                return "a value of 2 GiB or more does not fit in one command. Restore it with --to";
            }
            return value.memoryBytes() > Runtime.getRuntime().maxMemory() / COPIES_OF_A_PAYLOAD
                    ? "the value is too big for this tool's Java heap. Raise -Xmx in EBB_JAVA_OPTS"
                    : null;
        }

        private int targetOf(int sourceDatabase) throws IOException {
            Integer named = target.url().database();
            if (named == null) {
                return sourceDatabase;
            }
            if (firstDatabase != null && firstDatabase != sourceDatabase) {
                throw new IOException("the chosen keys are in databases " + firstDatabase + " and " + sourceDatabase
                        + ", and the URL would mix them in one. Leave its /" + named
                        + " out, to put each key in its own");
            }
            firstDatabase = sourceDatabase;
            return named;
        }
    }
}
