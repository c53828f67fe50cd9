package dev.ebb.cli.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.List;

/** Runs one command a line from a file or a pipe. */
record PipedCommands(CliSession session) {
    static boolean meansQuit(String line) {
        return line.strip().matches("(?i)quit|exit");
    }

    /**
     * Says whether every command succeeded.
     *
     * @throws IOException if the connection is lost. A script must not go on over a new one, which has forgotten its
     *     MULTI and its WATCH.
     */
    boolean run(InputStream input) throws IOException {
        // This character set turns any bytes into characters and back unchanged.
        var lines = new BufferedReader(new InputStreamReader(input, ISO_8859_1));
        boolean succeeded = true;
        for (String line = lines.readLine(); line != null && !meansQuit(line); line = lines.readLine()) {
            succeeded &= runLine(Slice.of(line.getBytes(ISO_8859_1)));
        }
        return succeeded;
    }

    private boolean runLine(Slice line) throws IOException {
        try {
            List<Slice> command = Words.split(line);
            return command.isEmpty() || session.run(command);
        } catch (IllegalArgumentException e) {
            System.err.println("ebb: " + e.getMessage());
            return false;
        }
    }
}
