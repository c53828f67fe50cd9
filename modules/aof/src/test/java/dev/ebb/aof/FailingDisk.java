package dev.ebb.aof;

import dev.ebb.base.io.Disk;
import dev.ebb.base.io.WritableFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;

/** Stands for a process that dies amid its file operations: after so many changes to names, each further one fails. */
final class FailingDisk implements Disk {
    private final Disk disk;
    private int changesLeft = Integer.MAX_VALUE;

    FailingDisk(Disk disk) {
        this.disk = disk;
    }

    void dieAfter(int changes) {
        changesLeft = changes;
    }

    boolean isDead() {
        return changesLeft < 0;
    }

    @Override
    public WritableFile append(Path file) throws IOException {
        change();
        return disk.append(file);
    }

    @Override
    public InputStream read(Path file) throws IOException {
        return disk.read(file);
    }

    @Override
    public boolean exists(Path path) {
        return disk.exists(path);
    }

    @Override
    public long size(Path file) throws IOException {
        return disk.size(file);
    }

    @Override
    public List<Path> list(Path folder) throws IOException {
        return disk.list(folder);
    }

    @Override
    public void rename(Path source, Path target) throws IOException {
        change();
        disk.rename(source, target);
    }

    @Override
    public void delete(Path file) throws IOException {
        change();
        disk.delete(file);
    }

    @Override
    public void createFolder(Path folder) throws IOException {
        change();
        disk.createFolder(folder);
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        change();
        disk.syncFolder(folder);
    }

    @Override
    public String describe(Path path) {
        return disk.describe(path);
    }

    private void change() throws IOException {
        if (--changesLeft < 0) {
            throw new IOException("dead");
        }
    }
}
