package dev.ebb.base.io;

import java.io.IOException;
import java.io.OutputStream;

/** A file as a stream. Closing the stream leaves the file open, to be synced. */
public final class FileOutput extends OutputStream {
    private final WritableFile file;

    public FileOutput(WritableFile file) {
        this.file = file;
    }

    @Override
    public void write(int oneByte) throws IOException {
        write(new byte[] {(byte) oneByte});
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
        file.write(bytes, from, length);
    }
}
