package dev.ebb.tools.recovery;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.server.host.FileErrors;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * A temporary file of keys that are ready for RESTORE, which is first written and then read. On Unix it loses its name as
 * soon as it is open, so not even a killed process leaves it behind.
 */
final class PayloadSpool implements Closeable {
    private static final int BUFFER_BYTES = 64 * 1024;

    /**
     * @param deadlineMs the key's own, or 0 for none
     * @param goneMs when nothing is left of it, because it or all of its fields or members have expired
     */
    record Item(int database, Slice key, long deadlineMs, long goneMs, boolean isLock, Slice payload) {}

    private final Path folder;
    private final FileChannel channel;
    private final DataOutputStream output;
    private @Nullable DataInputStream input;
    private long count;

    PayloadSpool(Path folder) throws IOException {
        this.folder = folder;
        try {
            Path file = Files.createTempFile(folder, "ebb-restore-", "");
            channel = FileChannel.open(
                    file, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw explain(e);
        }
        output = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES));
    }

    void add(Item item) throws IOException {
        try {
            output.writeInt(item.database());
            write(item.key());
            output.writeLong(item.deadlineMs());
            output.writeLong(item.goneMs());
            output.writeBoolean(item.isLock());
            write(item.payload());
        } catch (IOException e) {
            throw explain(e);
        }
        count++;
    }

    long count() {
        return count;
    }

    /** Ends the writing. */
    void rewind() throws IOException {
        try {
            output.flush();
        } catch (IOException e) {
            throw explain(e);
        }
        input = new DataInputStream(
                new BufferedInputStream(Channels.newInputStream(channel.position(0)), BUFFER_BYTES));
    }

    /** Gives the items in the order that they were added. */
    Item next() throws IOException {
        DataInputStream items = requireNonNull(input);
        return new Item(
                items.readInt(), read(items), items.readLong(), items.readLong(), items.readBoolean(), read(items));
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private void write(Slice bytes) throws IOException {
        output.writeInt(bytes.length());
        for (int from = 0; from < bytes.length(); from += BUFFER_BYTES) {
            output.write(bytes.part(from, Math.min(BUFFER_BYTES, bytes.length() - from))
                    .toBytes());
        }
    }

    private static Slice read(DataInputStream items) throws IOException {
        byte[] bytes = new byte[items.readInt()];
        for (int from = 0; from < bytes.length; from += BUFFER_BYTES) {
            items.readFully(bytes, from, Math.min(BUFFER_BYTES, bytes.length - from));
        }
        return Slice.of(bytes);
    }

    private IOException explain(IOException cause) {
        return FileErrors.explain("can't write a temporary file in " + folder, cause);
    }
}
