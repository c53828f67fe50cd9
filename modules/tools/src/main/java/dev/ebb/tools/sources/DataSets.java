package dev.ebb.tools.sources;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Finds the one copy of the data that a person means by a path. */
public final class DataSets {
    private DataSets() {}

    /** Of a server's folder, that is what a server would load: a member's log, or else the AOF, or else the RDB file. */
    public static DataSet at(Path path, StopPoint stop) throws IOException {
        List<Source> all = Sources.at(path);
        if (!stop.equals(StopPoint.END) || all.stream().anyMatch(source -> source.format() != Source.Format.RDB)) {
            return new FileKeys(Sources.onlyLogAt(path), stop);
        }
        if (all.size() > 1) {
            throw new IOException(path + " holds several RDB files. Name one of "
                    + all.stream().map(Source::path).toList());
        }
        return new FileKeys(all.get(0), stop);
    }
}
