package dev.ebb.cli.files;

import dev.ebb.base.bytes.ShellWords;
import java.util.List;

/** Tells a person how to start a server on the files that a command has written. */
final class ServeHint {
    private ServeHint() {}

    static void print(List<String> directives) {
        System.out.println("Serve it with: ebb server " + ShellWords.join(directives));
    }
}
