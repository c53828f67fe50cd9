package dev.ebb.cli.files;

import dev.ebb.base.bytes.ShellWords;
import dev.ebb.tools.sources.Source;
import dev.ebb.tools.sources.Sources;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Which log to read, and where its copy goes. */
final class CopyOptions {
    @Parameters(
            paramLabel = "FILE|FOLDER",
            description =
                    "An AOF, any of its parts, its folder, or a server's dir. For restore, also a consensus folder.")
    Path path = Path.of("");

    @Option(names = "--to", required = true, paramLabel = "FOLDER", description = "A new or empty folder for the copy.")
    Path target = Path.of("");

    Source aof() throws IOException {
        return Sources.onlyAofAt(path);
    }

    Source log() throws IOException {
        return Sources.onlyLogAt(path);
    }

    static void printHowToServe(List<String> directives) {
        System.out.println("Serve it with: ebb server " + ShellWords.join(directives));
    }
}
