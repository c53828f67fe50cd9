package dev.ebb.server.migration;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.keyspace.Scope;
import dev.ebb.keyspace.Value;
import dev.ebb.rdb.codec.DumpPayloads;
import dev.ebb.resp.RespWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of MIGRATE. A key is deleted here only once the target has said that it stored it. */
final class Migration {
    /** Keys go in batches of about this size, so that there is neither a round trip for each nor a copy of them all. */
    private static final int BATCH_BYTES = 256 * 1024;

    private final Call call;
    private final MigrateOptions options;
    private final DumpPayloads payloads;
    private final RespWriter requests;
    private final List<Slice> batch = new ArrayList<>();
    private final List<Slice> stored = new ArrayList<>();
    private @Nullable String refusal;
    private String step = "connecting to the client";

    Migration(Call call, MigrateOptions options, DumpPayloads payloads) {
        this.call = call;
        this.options = options;
        this.payloads = payloads;
        requests = new RespWriter(new ByteChain(call.keyspace().buffers(), Purpose.REQUESTS));
    }

    /** Sends keys that exist, and replies. */
    void run(List<Slice> keys, long database, long timeoutMs, IdleTargets idle) {
        IdleTargets.Route route = new IdleTargets.Route(
                call.text(1),
                Numbers.parseOrMin(call.word(2)),
                options.credentials().stream().map(Slice::copy).toList());
        MigrationTarget target = idle.take(route);
        try {
            target = target == null
                    ? MigrationTarget.connect(route.host(), route.port(), timeoutMs)
                    : target.withTimeout(timeoutMs);
            if (signIn(target) && ask(target, List.of(Slice.of("SELECT"), Slice.of(database)))) {
                send(target, keys);
            }
            idle.keep(route, target);
            target = null;
            if (refusal == null) {
                call.reply().ok();
            } else {
                call.reply().error("ERR Target instance replied with error: " + refusal);
            }
        } catch (IOException e) {
            call.reply().error("IOERR error or timeout " + step + ": " + e.getMessage());
        } finally {
            requests.clear();
            if (target != null) {
                target.close();
            }
        }
        if (!options.copies()) {
            stored.forEach(this::delete);
        }
    }

    private boolean signIn(MigrationTarget target) throws IOException {
        return options.credentials().isEmpty()
                || ask(
                        target,
                        Stream.concat(Stream.of(Slice.of("AUTH")), options.credentials().stream())
                                .toList());
    }

    /** Waits for the answer, as keys that followed a refused SELECT would land in the wrong database. */
    private boolean ask(MigrationTarget target, List<Slice> request) throws IOException {
        requests.bulks(request);
        flush(target);
        return isAccepted(target);
    }

    private void send(MigrationTarget target, List<Slice> keys) throws IOException {
        for (Slice key : keys) {
            try (Scope scope = call.keyspace().openScope()) {
                // A hash can go between two look-ups, with the last of its expired fields.
                Value value = call.database().inspect(key);
                if (value != null) {
                    requests.bulks(restoreRequest(value));
                    batch.add(key);
                }
            }
            if (requests.size() >= BATCH_BYTES) {
                sendBatch(target);
            }
        }
        sendBatch(target);
    }

    private List<Slice> restoreRequest(Value value) {
        long ttlMs = value.hasDeadline() ? Math.max(1, value.deadlineMs() - call.nowMs()) : 0;
        List<Slice> words =
                new ArrayList<>(List.of(Slice.of("RESTORE"), value.key(), Slice.of(ttlMs), payloads.write(value)));
        if (options.replaces()) {
            words.add(Slice.of("REPLACE"));
        }
        return words;
    }

    private void sendBatch(MigrationTarget target) throws IOException {
        flush(target);
        for (Slice key : batch) {
            if (isAccepted(target)) {
                stored.add(key);
            }
        }
        batch.clear();
    }

    private void flush(MigrationTarget target) throws IOException {
        step = "writing to target instance";
        if (!requests.isWhole()) {
            throw new IOException("there is no memory for the request");
        }
        target.send(requests.bytes());
        requests.clear();
    }

    private boolean isAccepted(MigrationTarget target) throws IOException {
        step = "reading to target instance";
        String error = target.readError();
        if (refusal == null) {
            refusal = error;
        }
        return error == null;
    }

    private void delete(Slice key) {
        try (Scope scope = call.keyspace().openScope()) {
            Value value = call.database().inspect(key);
            if (value != null) {
                call.delete(value);
            }
        }
    }
}
