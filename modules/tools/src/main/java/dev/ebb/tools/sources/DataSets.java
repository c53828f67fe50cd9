package dev.ebb.tools.sources;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Finds the one copy of the data that a person means by a path. */
public final class DataSets {
    private DataSets() {}

    /**
     * Of a server's folder, that is what a server would load: a member's log, or else the AOF, or else the RDB file. Of
     * a folder with the files of several nodes, it is one copy of each shard.
     */
    public static DataSet at(Path path, StopPoint stop) throws IOException {
        List<Path> nodes = Sources.nodeFoldersIn(path);
        if (!nodes.isEmpty()) {
            return ClusterFiles.ofNodeFolders(path, nodes, stop);
        }
        List<Source> loaded = Sources.loadedAt(path, stop);
        return loaded.size() == 1 ? new FileKeys(loaded.get(0), stop) : ClusterFiles.ofShardFiles(path, loaded, stop);
    }
}
