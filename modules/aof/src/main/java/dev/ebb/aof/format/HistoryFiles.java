package dev.ebb.aof.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.base.io.Disk;
import dev.ebb.base.io.WritableFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The replaced generations that stay in the AOF's folder. Their files keep their names. Just before generation N is
 * committed, the manifest that it replaces is copied to the <em>listing</em> {@code appendonly.aof.N.history}. The
 * rename that commits N thus also turns the old files into history, and no crash can come between the two.
 *
 * <p>The manifest never mentions kept files, so Redis and Valkey ignore them. Release 0.1.0 removes them at its next
 * rewrite, like any older generation, and the listings that it leaves are then removed here.
 */
public final class HistoryFiles {
    private final Disk disk;
    private final AofFolder folder;

    HistoryFiles(Disk disk, AofFolder folder) {
        this.disk = disk;
        this.folder = folder;
    }

    /** Lists the files in force as those that this generation replaces. It must run right before the commit. */
    public void keepCurrent(long successor, Succession succession) throws IOException {
        if (!disk.exists(folder.manifest())) {
            return;
        }
        List<Path> live = folder.liveFiles();
        // Replies may be waiting for the commit, so the listings of a long history are not read here.
        long liveGeneration =
                live.stream().mapToLong(folder::generationOf).min().orElseThrow();
        for (KeptGeneration listed : listingsAfter(liveGeneration)) {
            if (!Collections.disjoint(listed.files(), live)) {
                // Its rewrite never committed.
                disk.delete(listed.listing());
            }
        }
        byte[] text = (textOf(folder.manifest()) + succession.line()).getBytes(UTF_8);
        try (WritableFile file = disk.create(folder.listing(successor))) {
            file.write(text, 0, text.length);
            file.sync();
        }
    }

    /** The generations that have been replaced, oldest first. One that was being removed may lack files. */
    public List<KeptGeneration> all() throws IOException {
        List<KeptGeneration> listed = listingsAfter(AofFolder.FOREIGN);
        if (!listed.isEmpty()) {
            List<Path> live = folder.liveFiles();
            listed.removeIf(kept -> !Collections.disjoint(kept.files(), live));
        }
        return listed;
    }

    public boolean isWhole(KeptGeneration kept) {
        return kept.files().stream().allMatch(disk::exists);
    }

    public long bytesOf(KeptGeneration kept) throws IOException {
        long bytes = disk.size(kept.listing());
        for (Path file : kept.files()) {
            bytes += disk.size(file);
        }
        return bytes;
    }

    /** Whether its files hold every change up to its successor's cut. */
    public boolean reachesCut(KeptGeneration kept) throws IOException {
        long cutBytes = kept.succession().cutBytes();
        return cutBytes != Succession.NONE && disk.size(kept.lastFile()) >= cutBytes;
    }

    /** Whether its files lead, with no change missing, to the base with which the next files begin. */
    public boolean leadsTo(KeptGeneration kept, List<Path> next) throws IOException {
        return reachesCut(kept) && next.indexOf(folder.base(kept.successor())) == 0;
    }

    public void remove(KeptGeneration kept) throws IOException {
        // A power cut could otherwise bring back the manifest that lists these files.
        folder.syncNames();
        for (Path file : kept.files()) {
            if (folder.generationOf(file) != AofFolder.FOREIGN) {
                disk.delete(file);
            }
        }
        // The listing goes last, so that a removal that is cut short is found and finished.
        disk.delete(kept.listing());
    }

    /** A listing that is torn or damaged lists nothing, so the next rewrite removes it and its files. */
    private List<KeptGeneration> listingsAfter(long generation) throws IOException {
        List<KeptGeneration> found = new ArrayList<>();
        for (Path file : folder.files()) {
            long successor = folder.generationOf(file);
            KeptGeneration kept =
                    successor > generation && file.equals(folder.listing(successor)) ? read(successor, file) : null;
            if (kept != null) {
                found.add(kept);
            }
        }
        found.sort(Comparator.comparingLong(KeptGeneration::successor));
        return found;
    }

    private @Nullable KeptGeneration read(long successor, Path listing) throws IOException {
        try {
            String text = textOf(listing);
            Succession succession = Succession.findIn(text);
            List<Path> files =
                    Manifest.parse(text).files().stream().map(folder::resolve).toList();
            return succession == null ? null : new KeptGeneration(successor, listing, files, succession);
        } catch (IllegalArgumentException e) {
            return null;
        } catch (IOException e) {
            // Another thread, or the server beside a tool, may just have removed it.
            if (disk.exists(listing)) {
                throw e;
            }
            return null;
        }
    }

    private String textOf(Path file) throws IOException {
        try (InputStream text = disk.read(file)) {
            return new String(text.readNBytes(2 * Manifest.MAX_BYTES), UTF_8);
        }
    }
}
