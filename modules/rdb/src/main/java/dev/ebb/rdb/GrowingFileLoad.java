package dev.ebb.rdb;

import dev.ebb.base.io.Disk;
import dev.ebb.base.time.Budget;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.rdb.format.RdbSource;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Loads an RDB file while it is still being written, and keeps expired keys. It ends only once the file is whole and
 * has matched its checksum.
 *
 * <p>A decoder cannot pause in the middle of a value, and the keyspace's thread must not wait for the writer. So the
 * load starts an item only if the writer is well ahead. A huge value may still run into the file's end. The load then
 * waits for the file to double, opens it again, and goes on from the start of that value. Doubling keeps all that is
 * read again below twice the file's size. Damage looks the same as a missing end, so it is reported once the file is whole.
 */
public final class GrowingFileLoad implements Load {
    private final Keyspace keyspace;
    private final Disk disk;
    private final GrowingFile file;
    private final int leadBytes;
    private final RdbLoad load;
    private boolean hasOutrunWriter;
    private long resumeAtBytes;

    /** @param leadBytes how far the writer has to be ahead. The file must have so many bytes already, or be whole. */
    public GrowingFileLoad(
            Keyspace keyspace, Disk disk, GrowingFile file, int leadBytes, Consumer<Map<String, String>> headerListener)
            throws IOException {
        this.keyspace = keyspace;
        this.disk = disk;
        this.file = file;
        this.leadBytes = leadBytes;
        load = new RdbLoad(keyspace, disk.describe(file.path()), file.expectedSize(), open(), RdbLoad.ExpiredKeys.KEEP)
                .onHeader(headerListener);
    }

    @Override
    public boolean advance(Budget budget) throws IOException {
        if (file.isAbandoned()) {
            throw new IOException("the rest of " + disk.describe(file.path()) + " will not arrive");
        }
        if (isWaiting()) {
            return false;
        }
        if (hasOutrunWriter) {
            hasOutrunWriter = false;
            load.resumeIn(open());
        }
        if (file.isWhole()) {
            return load.advance(budget);
        }
        try {
            load.advanceUpTo(file.size() - leadBytes, budget);
        } catch (IOException e) {
            hasOutrunWriter = true;
            resumeAtBytes = 2 * file.size();
        }
        return false;
    }

    @Override
    public boolean isWaiting() {
        return !file.isWhole()
                && (hasOutrunWriter ? file.size() < resumeAtBytes : file.size() - leadBytes <= load.loadedBytes());
    }

    @Override
    public long loadedBytes() {
        return load.loadedBytes();
    }

    @Override
    public long totalBytes() {
        return file.expectedSize();
    }

    public long loadedKeys() {
        return load.loadedKeys();
    }

    @Override
    public void close() throws IOException {
        load.close();
    }

    private RdbSource open() throws IOException {
        return new RdbSource(disk, file.path(), keyspace.buffers(), !file.isWhole());
    }
}
