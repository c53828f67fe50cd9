package dev.ebb.lab.drills.failures;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;

/** What a crash or a bad disk does to an AOF, which is taken as text of one character a byte. */
final class AofEdits {
    private AofEdits() {}

    /** Edits the one increment in a server's folder, and returns what it held. */
    static String apply(Path folder, UnaryOperator<String> edit) throws IOException {
        Path increment = folder.resolve("appendonlydir/appendonly.aof.1.incr.aof");
        String before = Files.readString(increment, ISO_8859_1);
        Files.writeString(increment, edit.apply(before), ISO_8859_1);
        return before;
    }

    /** Adds the start of a write that was never acknowledged. */
    static String tear(String log) {
        return log + "*3\r\n$4\r\nSADD\r\n$13\r\ndrill:wr";
    }

    static String dropChecksums(String log) {
        return log.replaceAll("#EBB [^\r]*\r\n", "");
    }

    /** Turns the first value that was written into one that never was. */
    static String changeDigit(String log) {
        return log.replaceFirst("\r\n1(\\d{7})\r\n", "\r\n9$1\r\n");
    }
}
