package dev.ebb.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.cli.editor.CommandGrammar;
import dev.ebb.cli.editor.CommandHistory;
import dev.ebb.cli.editor.LineEditor;
import dev.ebb.client.Client;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jline.reader.EndOfFileException;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Size;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;

/** Runs the commands that a person types at a terminal. */
final class Prompt {
    /** A server that is slower than this gets a prompt without hints. */
    private static final Duration DOCS_TIMEOUT = Duration.ofSeconds(2);

    private final CliSession session;
    private final Terminal terminal;
    private final LineEditor editor;

    /** The server and the login with which COMMAND DOCS was last tried. */
    private @Nullable ServerAddress askedForDocs;

    private boolean hasDocs;
    private volatile boolean isInterrupted;

    Prompt(CliSession session, Terminal terminal, CommandHistory history) {
        this.session = session;
        this.terminal = terminal;
        if (terminal.getSize().getColumns() == 0) {
            // A terminal that a program has opened may have no size, and JLine would then find no room for a line.
            terminal.setSize(Size.of(80, 24));
        }
        this.editor = new LineEditor(terminal, history);
    }

    static void runOnSystemTerminal(CliSession session) throws IOException {
        try (Terminal terminal = TerminalBuilder.builder()
                .system(true)
                .encoding(UTF_8)
                .stdinEncoding(UTF_8)
                .stdoutEncoding(UTF_8)
                // A terminal that JLine can't control still gets a plain prompt.
                .dumb(true)
                // Asking the terminal how it draws emoji would delay the start, and swallow what is typed meanwhile.
                .graphemeCluster(false)
                .build()) {
            new Prompt(session, terminal, CommandHistory.locatedBy(System.getenv())).run();
        }
    }

    void run() {
        // While a line is being edited, JLine handles Ctrl-C itself.
        terminal.handle(Terminal.Signal.INT, signal -> {
            isInterrupted = true;
            session.interrupt();
        });
        boolean goesOn = true;
        while (goesOn) {
            loadDocs();
            try {
                goesOn = runLines(editor.readLine(session.prompt()));
            } catch (UserInterruptException e) {
                goesOn = !e.getPartialLine().isEmpty();
            } catch (EndOfFileException e) {
                goesOn = false;
            }
        }
    }

    /** Returns false to quit. Pasted text may have several lines, and each is a command. */
    private boolean runLines(String text) {
        for (String line : text.lines().toList()) {
            if (PipedCommands.meansQuit(line)) {
                return false;
            }
            if (!runLine(line)) {
                break;
            }
        }
        return true;
    }

    /** Returns false if the connection is gone, and with it any MULTI that the following lines count on. */
    private boolean runLine(String line) {
        if (line.indexOf(CliCommand.UNDECODABLE) >= 0) {
            say("ebb: the line is not UTF-8. Write other bytes as in \"\\xff\".");
            return true;
        }
        try {
            List<Slice> command = Words.split(Slice.of(line));
            if (!command.isEmpty()) {
                session.run(command);
            }
        } catch (IllegalArgumentException e) {
            say("ebb: " + e.getMessage());
        } catch (IOException e) {
            if (!isInterrupted) {
                say("ebb: " + e.getMessage());
                return false;
            }
        }
        return !recoverFromInterrupt();
    }

    /** Says whether Ctrl-C was pressed. It has closed the socket, even if the command was complete by then. */
    private boolean recoverFromInterrupt() {
        if (!isInterrupted) {
            return false;
        }
        isInterrupted = false;
        session.close();
        // The terminal has echoed ^C, and the prompt belongs on a new line.
        say("");
        return true;
    }

    /** Asks on a connection of its own, so that the user's MULTI or CLIENT REPLY has no bearing on it. */
    private void loadDocs() {
        ServerAddress target = session.target();
        if (hasDocs || target.equals(askedForDocs)) {
            return;
        }
        askedForDocs = target;
        try (Client client = target.withReplyTimeout(DOCS_TIMEOUT).connect()) {
            editor.use(CommandGrammar.of(client.call("COMMAND", "DOCS")));
            hasDocs = true;
        } catch (IOException e) {
            // The server is old, or wants another login first. The prompt works without hints until then.
        }
        recoverFromInterrupt();
    }

    private void say(String message) {
        terminal.writer().println(message);
        terminal.flush();
    }
}
