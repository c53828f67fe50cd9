package dev.ebb.consensus.storage;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.io.Disk;
import dev.ebb.rdb.RdbLoad;
import dev.ebb.server.host.DataFolder;
import dev.ebb.server.host.FileErrors;
import dev.ebb.server.offline.OfflineStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * The RDB file that a new group starts from, if it exists by then. It becomes the group's first snapshot.
 *
 * @param databases how many the members have
 */
public record Seed(Path file, int databases) {
    /** No leader has this term, so the first one counts its entries from 1, whatever sequence the file's header names. */
    public static final long TERM = 0;

    public static final long INDEX = 1;

    /**
     * Makes a durable copy, and loads it on trial: a group whose first snapshot nobody can load would never serve.
     *
     * @throws IOException if a member could not load it, and then there is no copy
     */
    void copyTo(Path copy) throws IOException {
        Disk disk = DataFolder.at(requireNonNull(copy.getParent()));
        try (OfflineStore store = new OfflineStore(disk, databases)) {
            Files.copy(file, copy, StandardCopyOption.REPLACE_EXISTING);
            FileTrees.sync(copy);
            store.load(new RdbLoad(store.keyspace(), disk, copy, RdbLoad.ExpiredKeys.KEEP), () -> false);
        } catch (IOException e) {
            Files.deleteIfExists(copy);
            String reason = FileErrors.reason(e).replace(copy.toString(), "the file");
            throw new IOException("no group is founded from " + file + ": " + reason);
        }
    }
}
