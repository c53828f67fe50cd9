package dev.ebb.cli.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.List;

/** Runs one command a line, typed by a person or piped in. */
final class Prompt {
    private final CliSession session;
    private final boolean isInteractive;

    Prompt(CliSession session, boolean isInteractive) {
        this.session = session;
        this.isInteractive = isInteractive;
    }

    /** Returns false if a piped command failed. At a terminal, the user has seen each error, so it returns true. */
    boolean run(InputStream input) throws IOException {
        // This character set turns any bytes into characters and back unchanged.
        var lines = new BufferedReader(new InputStreamReader(input, ISO_8859_1));
        boolean succeeded = true;
        while (true) {
            if (isInteractive) {
                System.out.print(session.prompt());
                System.out.flush();
            }
            String line = lines.readLine();
            if (line == null || line.strip().matches("(?i)quit|exit")) {
                return succeeded || isInteractive;
            }
            succeeded &= runLine(Slice.of(line.getBytes(ISO_8859_1)));
        }
    }

    private boolean runLine(Slice line) throws IOException {
        try {
            List<Slice> command = Words.split(line);
            return command.isEmpty() || session.run(command);
        } catch (IllegalArgumentException e) {
            return complain(e);
        } catch (IOException e) {
            // A script must not go on over a new connection, which has forgotten its MULTI and its WATCH.
            if (!isInteractive) {
                throw e;
            }
            return complain(e);
        }
    }

    private static boolean complain(Exception problem) {
        System.err.println("ebb: " + problem.getMessage());
        return false;
    }
}
