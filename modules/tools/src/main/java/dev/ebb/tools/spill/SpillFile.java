package dev.ebb.tools.spill;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.ebb.base.bytes.Slice;
import dev.ebb.server.host.FileErrors;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A temporary file of items, which is first written and then read. On Unix it loses its name as soon as it is open, so
 * not even a killed process leaves it behind.
 */
public final class SpillFile<T extends SpillFile.Item> implements Closeable {
    private static final int BUFFER_BYTES = 32 * 1024;

    private final Path folder;
    private final Decoder<T> decoder;
    private final FileChannel channel;
    private final DataOutputStream output;
    private long count;

    public interface Item {
        void write(DataOutput output) throws IOException;
    }

    /** Reads back what {@link Item#write} has written. */
    public interface Decoder<T> {
        T read(DataInput input) throws IOException;
    }

    public interface Visitor<T> {
        void visit(T item) throws IOException;
    }

    public SpillFile(Path folder, Decoder<T> decoder) throws IOException {
        this.folder = folder;
        this.decoder = decoder;
        try {
            channel = FileChannel.open(Files.createTempFile(folder, "ebb-spill-", ""), READ, WRITE, DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw explain(e);
        }
        output = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES));
    }

    /** Writes a string of an item in pieces, since a channel copies each write whole into native memory. */
    public static void writeBytes(Slice bytes, DataOutput output) throws IOException {
        output.writeInt(bytes.length());
        for (int from = 0; from < bytes.length(); from += BUFFER_BYTES) {
            output.write(bytes.part(from, Math.min(BUFFER_BYTES, bytes.length() - from))
                    .toBytes());
        }
    }

    public static Slice readBytes(DataInput input) throws IOException {
        byte[] bytes = new byte[input.readInt()];
        for (int from = 0; from < bytes.length; from += BUFFER_BYTES) {
            input.readFully(bytes, from, Math.min(BUFFER_BYTES, bytes.length - from));
        }
        return Slice.of(bytes);
    }

    public void add(T item) throws IOException {
        try {
            item.write(output);
        } catch (IOException e) {
            throw explain(e);
        }
        count++;
    }

    public long count() {
        return count;
    }

    public long bytes() throws IOException {
        flush();
        return channel.size();
    }

    /** Writes what is buffered. Reading does so too, so this is only for a caller that must learn of a full disk first. */
    public void flush() throws IOException {
        try {
            output.flush();
        } catch (IOException e) {
            throw explain(e);
        }
    }

    /** Shows the items in the order that they were added. */
    public void forEach(Visitor<T> visitor) throws IOException {
        flush();
        var input = new DataInputStream(
                new BufferedInputStream(Channels.newInputStream(channel.position(0)), BUFFER_BYTES));
        for (long i = 0; i < count; i++) {
            visitor.visit(decoder.read(input));
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private IOException explain(IOException cause) {
        return FileErrors.explain("can't write a temporary file in " + folder, cause);
    }
}
