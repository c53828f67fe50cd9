package dev.ebb.tools.migrate;

import dev.ebb.base.bytes.Slice;
import dev.ebb.resp.Reply;
import dev.ebb.tools.recovery.KeyPatterns;
import dev.ebb.tools.recovery.KeyRestore;
import dev.ebb.tools.recovery.RestoreTally;
import dev.ebb.tools.sources.ServerKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Copies FROM's functions and keys to TO, with ordinary commands. It suits any shape, but only while nobody writes. */
record StoppedCopy(MigrationServer from, MigrationServer to, Path temporaryFolder, MigrationMonitor monitor) {
    void run() throws IOException {
        copyFunctions();
        // The keys that TO has are from an earlier run, and the check has found them equal.
        RestoreTally tally = new KeyRestore(
                        KeyPatterns.of(List.of()), to.remote(), false, temporaryFolder, System::currentTimeMillis)
                .from(new ServerKeys(from.remote()), monitor);
        tally.refusals()
                .forEach((reason, refusal) -> monitor.say("TO refused " + refusal.keys() + ", such as "
                        + refusal.names().get(0) + ": " + reason));
        if (!tally.isSuccess()) {
            throw new IOException(Objects.requireNonNullElse(tally.failure(), "TO has refused some of the keys"));
        }
        if (tally.locks() > 0) {
            monitor.warn("FROM's locks are plain strings on TO, with no fencing token.");
        }
    }

    /** Each shard has its own functions, so every shard of TO gets those of every shard of FROM. */
    private void copyFunctions() throws IOException {
        Set<Slice> payloads = new LinkedHashSet<>();
        for (MigrationServer shard : from.primaries()) {
            try (shard) {
                // A Redis before 7.0 has no functions, and refuses the command.
                if (shard.offers("FUNCTION")
                        && !shard.call("FUNCTION", "LIST").items().isEmpty()) {
                    payloads.add(shard.call("FUNCTION", "DUMP").bytes());
                }
            }
        }
        List<List<Slice>> restores = payloads.stream()
                .map(payload -> List.of(Slice.of("FUNCTION"), Slice.of("RESTORE"), payload, Slice.of("REPLACE")))
                .toList();
        for (MigrationServer shard : to.primaries()) {
            try (shard) {
                for (Reply reply : shard.askAll(restores)) {
                    shard.require("FROM's functions", reply);
                }
            }
        }
    }
}
