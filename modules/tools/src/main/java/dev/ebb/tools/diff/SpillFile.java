package dev.ebb.tools.diff;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.ebb.server.host.FileErrors;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A temporary file of {@link KeyPair}s, which is first written and then read. On Unix it loses its name as soon as it is
 * open, so not even a killed process leaves it behind.
 */
final class SpillFile implements Closeable {
    private static final int BUFFER_BYTES = 32 * 1024;

    private final Path folder;
    private final FileChannel channel;
    private final DataOutputStream output;
    private long count;

    interface Reader {
        void take(KeyPair pair) throws IOException;
    }

    SpillFile(Path folder) throws IOException {
        this.folder = folder;
        try {
            channel = FileChannel.open(Files.createTempFile(folder, "ebb-diff-", ""), READ, WRITE, DELETE_ON_CLOSE);
        } catch (FileSystemException e) {
            throw FileErrors.explain("can't make a temporary file in " + folder, e);
        }
        output = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES));
    }

    void add(KeyPair pair) throws IOException {
        try {
            pair.write(output);
        } catch (IOException e) {
            throw explainWrite(e);
        }
        count++;
    }

    long count() {
        return count;
    }

    long bytes() throws IOException {
        flush();
        return channel.size();
    }

    /** Shows the pairs in the order that they were added. */
    void forEach(Reader reader) throws IOException {
        flush();
        var input = new DataInputStream(
                new BufferedInputStream(Channels.newInputStream(channel.position(0)), BUFFER_BYTES));
        for (long i = 0; i < count; i++) {
            reader.take(KeyPair.read(input));
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private void flush() throws IOException {
        try {
            output.flush();
        } catch (IOException e) {
            throw explainWrite(e);
        }
    }

    private IOException explainWrite(IOException cause) {
        return new IOException("can't write a temporary file in " + folder + ": " + cause.getMessage(), cause);
    }
}
