package dev.ebb.cli.compare;

import java.nio.file.Path;
import picocli.CommandLine.Option;

/** Where a comparison keeps its fingerprints. */
final class TemporaryFolderOption {
    @Option(
            names = "--temp-dir",
            paramLabel = "FOLDER",
            defaultValue = "${env:TMPDIR:-${sys:java.io.tmpdir}}",
            description = "Where to keep the keys' fingerprints meanwhile (default: TMPDIR, or the system's).")
    Path path = Path.of("");
}
