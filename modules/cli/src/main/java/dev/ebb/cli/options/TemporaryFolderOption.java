package dev.ebb.cli.options;

import java.nio.file.Path;
import picocli.CommandLine.Option;

/** Where a command keeps what does not fit in memory. */
public final class TemporaryFolderOption {
    @Option(
            names = "--temp-dir",
            paramLabel = "FOLDER",
            defaultValue = "${env:TMPDIR:-${sys:java.io.tmpdir}}",
            description = "The folder for temporary files (default: TMPDIR, or the system's).")
    Path path = Path.of("");

    public Path path() {
        return path;
    }
}
