package dev.ebb.lab.custom;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.lab.judge.BadLineException;
import dev.ebb.lab.judge.Judge;
import dev.ebb.lab.judge.Judgement;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Joins the clients' output into one file, which {@code ebb judge} would judge in the same way. */
final class ClientHistory {
    private final Path file;

    /** Each client, by the number of lines in the file before its own. */
    private final NavigableMap<Integer, ClientRun> authors = new TreeMap<>();

    private int lines;

    ClientHistory(Path file, List<ClientRun> runs, RunNotes notes) throws IOException {
        this.file = file;
        try (OutputStream history = Files.newOutputStream(file)) {
            for (ClientRun run : runs) {
                append(run, history, notes);
            }
        }
    }

    /** @throws IOException for a bad line too, with the client that printed it */
    Judgement judge() throws IOException {
        var judge = new Judge();
        try (InputStream history = Files.newInputStream(file)) {
            judge.addAll(history);
        } catch (BadLineException e) {
            Map.Entry<Integer, ClientRun> author = authors.lowerEntry(e.line());
            ClientRun run = author.getValue();
            String errors = run.ending() == ClientRun.Ending.CRASHED ? run.errorTail() : "";
            throw new IOException(
                    "the output of " + run.client() + ", line " + (e.line() - author.getKey()) + ": "
                            + e.reason(run::withoutPassword) + errors,
                    e);
        }
        return judge.judge();
    }

    private void append(ClientRun run, OutputStream history, RunNotes notes) throws IOException {
        authors.put(lines, run);
        byte[] output = Files.readAllBytes(run.output());
        int whole = 0;
        for (int i = 0; i < output.length; i++) {
            if (output[i] == '\n') {
                lines++;
                whole = i + 1;
            }
        }
        history.write(output, 0, whole);
        int rest = output.length - whole;
        if (rest == 0) {
            return;
        }
        // A client that chose its own moment to exit has meant its last line, with a line break or without.
        if (run.ending() == ClientRun.Ending.FINISHED || isOperation(new String(output, whole, rest, UTF_8))) {
            history.write(output, whole, rest);
            history.write('\n');
            lines++;
        } else {
            notes.note("The last line of " + run.client() + " was cut short, and is left out.");
        }
    }

    private static boolean isOperation(String line) {
        try {
            new Judge().add(line);
            return true;
        } catch (BadLineException e) {
            return false;
        }
    }
}
