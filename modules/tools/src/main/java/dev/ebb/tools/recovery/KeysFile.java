package dev.ebb.tools.recovery;

import dev.ebb.base.bytes.Slice;
import dev.ebb.client.Client;
import dev.ebb.client.Remote;
import dev.ebb.keyspace.Value;
import dev.ebb.rdb.KeyStreamWriter;
import dev.ebb.rdb.LibraryFormat;
import dev.ebb.rdb.codec.Dialect;
import dev.ebb.rdb.codec.DumpPayloads;
import dev.ebb.resp.Reply;
import dev.ebb.tools.sources.DataSet;
import dev.ebb.tools.sources.KeyVisitor;
import dev.ebb.tools.sources.Progress;
import dev.ebb.tools.sources.ServerKeys;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Writes the chosen keys of any source to an RDB file as they come, so that only one value is in memory at a time. */
final class KeysFile implements KeyVisitor {
    private final Set<Slice> libraries = new LinkedHashSet<>();
    private final KeyPatterns chosen;
    private final KeyStreamWriter writer;
    private long keys;

    private KeysFile(KeyPatterns chosen, KeyStreamWriter writer) {
        this.chosen = chosen;
        this.writer = writer;
    }

    /** Fills and syncs a file, and returns how many keys it has. Function libraries go in if no keys were singled out. */
    static long write(DataSet source, KeyPatterns chosen, Path path, Progress progress) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.writeBytes(Dialect.COMMON.magic());
            OutputStream body = new BufferedOutputStream(Channels.newOutputStream(file.getChannel()));
            KeysFile visitor = new KeysFile(chosen, new KeyStreamWriter(body));
            source.forEachKey(visitor, progress);
            if (source instanceof ServerKeys server && chosen.isEverything()) {
                visitor.fetchLibraries(server.remote(), progress);
            }
            Dialect dialect = visitor.writer.end(List.copyOf(visitor.libraries));
            file.seek(0);
            file.writeBytes(dialect.magic());
            long bytes = file.length();
            long checksum = RdbChecksum.of(file, bytes, done -> progress.report("Summing the new file", done, bytes));
            file.writeLong(Long.reverseBytes(checksum));
            file.getChannel().force(true);
            return visitor.keys;
        }
    }

    @Override
    public boolean wants(int database, Slice key) {
        return chosen.matches(key);
    }

    @Override
    public void visit(int database, Value value) throws IOException {
        writer.write(database, value);
        keys++;
    }

    @Override
    public void visitLibrary(Slice code) {
        if (chosen.isEverything()) {
            libraries.add(code.copy());
        }
    }

    private void fetchLibraries(Remote server, Progress progress) throws IOException {
        try (Client client = server.dialer().connect(server.url().server().toString())) {
            if (client.ask("FUNCTION", "DUMP") instanceof Reply.Bulk payload
                    && DumpPayloads.isIntact(payload.bytes())) {
                libraries.addAll(LibraryFormat.undump(payload.bytes()));
            } else {
                progress.warn(server + " did not give its function libraries, so the file has none");
            }
        }
    }
}
