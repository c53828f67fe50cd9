package dev.ebb.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.cli.EbbCommand;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;

/**
 * Runs a subcommand of {@code ebb} in the test's JVM, which saves the second that a new JVM costs. It suits the
 * subcommands that only read, write and print: not one that starts processes, reads standard input, or prints to its own
 * descriptor as {@code cli} does.
 */
public final class EmbeddedTool {
    private static final Capture OUT = new Capture(System.out);
    private static final Capture ERR = new Capture(System.err);

    static {
        System.setOut(new PrintStream(OUT, true, UTF_8));
        System.setErr(new PrintStream(ERR, true, UTF_8));
    }

    private EmbeddedTool() {}

    public static Outcome run(String... arguments) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        OUT.target.set(out);
        ERR.target.set(err);
        try {
            int status = EbbCommand.run(arguments);
            return new Outcome(status, out.toString(UTF_8), err.toString(UTF_8));
        } finally {
            OUT.target.remove();
            ERR.target.remove();
        }
    }

    /** Diverts the output of a thread that runs a tool, and lets that of the other tests through. */
    private static final class Capture extends OutputStream {
        private final ThreadLocal<OutputStream> target;

        Capture(OutputStream usual) {
            target = ThreadLocal.withInitial(() -> usual);
        }

        @Override
        public void write(int value) throws IOException {
            target.get().write(value);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            target.get().write(bytes, offset, length);
        }

        @Override
        public void flush() throws IOException {
            target.get().flush();
        }
    }
}
