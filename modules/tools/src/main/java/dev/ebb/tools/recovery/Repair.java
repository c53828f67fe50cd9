package dev.ebb.tools.recovery;

import dev.ebb.aof.format.AofFolder;
import dev.ebb.aof.recovery.BrokenAofException;
import dev.ebb.aof.recovery.LostCommands;
import dev.ebb.base.io.Disk;
import dev.ebb.rdb.format.UnsupportedDataException;
import dev.ebb.server.offline.OfflineStore;
import dev.ebb.tools.sources.Progress;
import dev.ebb.tools.sources.Replay;
import dev.ebb.tools.sources.Source;
import dev.ebb.tools.sources.StopPoint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A copy of an AOF that ends before its first fault. The manifest stays as it is, and files after the fault are empty.
 *
 * @param problem null if the AOF was sound, and the copy is all of it
 * @param lost the commands that the copy gives up, or null if the AOF was sound
 * @param directives with which a server loads the copy
 */
public record Repair(
        @Nullable String problem,
        long keptBytes,
        long droppedBytes,
        @Nullable LostCommands lost,
        List<String> directives) {

    public static Repair of(Source aof, Path target, Progress progress) throws IOException {
        NewFolder folder = new NewFolder(target);
        try (OfflineStore store = new OfflineStore(aof.disk())) {
            Replay replay = new Replay(store, aof, StopPoint.END);
            BrokenAofException fault = faultOf(replay, "Reading " + aof.path(), progress);
            LostCommands lost =
                    fault == null ? null : LostCommands.after(fault, aof.disk(), aof.files(), replay.time());
            long keptBytes = copy(aof, fault, folder);
            return new Repair(
                    fault == null ? null : fault.problem(),
                    keptBytes,
                    Math.max(0, replay.totalBytes() - keptBytes),
                    lost,
                    directivesFor(aof, folder));
        }
    }

    private static @Nullable BrokenAofException faultOf(Replay replay, String step, Progress progress)
            throws IOException {
        try {
            replay.run(step, progress);
            return null;
        } catch (BrokenAofException e) {
            return e;
        } catch (UnsupportedDataException e) {
            // A cut would give up sound data, which another server can load.
            throw e;
        } catch (IOException e) {
            throw new IOException(e.getMessage() + ". No cut mends that, so nothing was written", e);
        }
    }

    private static long copy(Source aof, @Nullable BrokenAofException fault, NewFolder folder) throws IOException {
        Disk disk = aof.disk();
        long keptBytes = 0;
        boolean isPastFault = false;
        folder.create();
        for (Path file : aof.files()) {
            long bytes = isPastFault ? 0 : disk.size(file);
            if (fault != null && fault.file().equals(file)) {
                bytes = fault.wholeBytes();
                isPastFault = true;
            }
            folder.copy(disk, file, bytes);
            keptBytes += bytes;
        }
        // The manifest comes last: a server refuses parts without one, so it never loads an unfinished copy.
        if (aof.hasManifest()) {
            folder.copy(disk, aof.entry(), disk.size(aof.entry()));
        }
        return keptBytes;
    }

    private static List<String> directivesFor(Source aof, NewFolder folder) {
        List<String> words = new ArrayList<>(List.of("--dir", folder.path().toString(), "--appendonly", "yes"));
        String fileName = String.valueOf(aof.entry().getFileName());
        if (aof.hasManifest()) {
            fileName = fileName.substring(0, fileName.lastIndexOf('.'));
            String folderName = String.valueOf(aof.entry().getParent());
            if (!folderName.equals(AofFolder.DEFAULT_FOLDER_NAME)) {
                words.addAll(List.of("--appenddirname", folderName));
            }
        }
        if (!fileName.equals(AofFolder.DEFAULT_NAME)) {
            words.addAll(List.of("--appendfilename", fileName));
        }
        return words;
    }
}
