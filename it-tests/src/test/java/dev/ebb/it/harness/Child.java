package dev.ebb.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** A process that a test started, with its output kept in files. */
public final class Child {
    /** Held for reading while a process starts. */
    private static final ReadWriteLock STARTS = new ReentrantReadWriteLock();

    private final Process process;
    private final List<String> command;
    private final Path out;
    private final Path err;

    Child(ProcessBuilder builder, Path out, Path err) {
        this.command = List.copyOf(builder.command());
        this.out = out;
        this.err = err;
        this.process = start(builder.redirectOutput(ProcessBuilder.Redirect.appendTo(out.toFile()))
                .redirectError(ProcessBuilder.Redirect.appendTo(err.toFile())));
    }

    /**
     * While a process starts, it has a copy of each of this JVM's descriptors. Until then, a port that another test has
     * just closed cannot be bound, and a script that it has just written cannot be run.
     */
    static void awaitStartsUnderWay() {
        STARTS.writeLock().lock();
        STARTS.writeLock().unlock();
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Standard output so far. */
    public String out() {
        return read(out);
    }

    /** Standard error so far. */
    public String err() {
        return read(err);
    }

    /** Writes to standard input, which stays open. */
    public Child type(String text) {
        try {
            OutputStream input = process.getOutputStream();
            input.write(text.getBytes(UTF_8));
            input.flush();
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Closes standard input, and waits for the end. */
    public Outcome finish() {
        try {
            process.getOutputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Patience.await(command + " to exit").until(() -> !process.isAlive());
        return new Outcome(process.exitValue(), out(), err());
    }

    /** Sends a signal, named as for {@code kill -s}. */
    public void signal(String name) {
        assertThat(isAlive()).as("%s is running", command).isTrue();
        Process kill = start(new ProcessBuilder("sh", "-c", "kill -s " + name + " " + pid()));
        assertThat(kill.onExit().join().exitValue()).as("kill -s %s", name).isZero();
    }

    /** Sends SIGKILL to the process and to those that it started, and waits for its end. */
    public void kill() {
        List<ProcessHandle> descendants = isAlive() ? process.descendants().toList() : List.of();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }

    /** The command and its last output, to explain a failure. */
    String describe() {
        return describe(String.join(" ", command), out.equals(err) ? out() : out() + err());
    }

    static String describe(String command, String output) {
        List<String> lines = output.lines().toList();
        return "--- " + command + "\n" + String.join("\n", lines.subList(Math.max(0, lines.size() - 30), lines.size()));
    }

    static Process start(ProcessBuilder builder) {
        awaitStartsUnderWay();
        STARTS.readLock().lock();
        try {
            return builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            STARTS.readLock().unlock();
        }
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
