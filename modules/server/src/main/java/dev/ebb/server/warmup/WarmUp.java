package dev.ebb.server.warmup;

import static dev.ebb.base.time.Clock.NANOS_PER_MILLI;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.agrona.concurrent.NanoClock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when a {@link Rehearsal} runs, and for how long.
 *
 * <p>The JVM interprets code until it has run thousands of times, and then compiles it on the cores that serve clients.
 * Left to that, the first mass expiry or snapshot keeps clients waiting for a tenth of a second. Compiled code belongs to
 * the JVM and not to one server in it, so throwaway servers can have it compiled beforehand.
 *
 * <p>The real server always comes first, and a rehearsal's garbage collections stop it too. So a rehearsal runs only while
 * that server is idle. It pauses for a stray request, such as a health check. If the server stays busy, the throwaway
 * servers are closed, and new ones go on at its next quiet moment. A shortage or a failure ends the warm-up for good. The
 * thread is a daemon that owns no file, so a shutdown does not wait for it.
 */
public final class WarmUp {
    /** By then, what runs once in a turn has run often enough for the optimizing compiler. */
    static final int MIN_ROUNDS = 10;

    static final int MAX_ROUNDS = 20;
    static final int MAX_ATTEMPTS = 10;
    static final long MAX_NANOS = 15_000 * NANOS_PER_MILLI;

    private static final Logger LOG = LoggerFactory.getLogger(WarmUp.class);
    private static final long QUIET_NANOS = 100 * NANOS_PER_MILLI;
    private static final long LOOK_NANOS = 50 * NANOS_PER_MILLI;

    /** A server is busy if so many periods in a row fail to be quiet. */
    private static final int MAX_PAUSES = 5;

    /** The compiler is nearly done when a round gives it less work than this. */
    private static final long SETTLED_COMPILING_MS = 30;

    private static final class BusyException extends IOException {
        private static final long serialVersionUID = 1;
    }

    private final Throwaway.Factory servers;
    private final boolean withAof;
    private final Leeway leeway;
    private final NanoClock clock;
    private final LongConsumer sleeper;
    private long lastLookNanos;
    private long rehearsedNanos;
    private int rounds;

    /** @param sleeper sleeps for so many nanoseconds */
    WarmUp(Throwaway.Factory servers, boolean withAof, Leeway leeway, NanoClock clock, LongConsumer sleeper) {
        this.servers = servers;
        this.withAof = withAof;
        this.leeway = leeway;
        this.clock = clock;
        this.sleeper = sleeper;
    }

    /**
     * Warms up in the background, unless the JVM runs without its optimizing compiler, whose work is all that this saves.
     *
     * @param loop the real server's
     * @param hasLongWork is asked on that loop whether the server is loading, saving or stopping
     * @param receivedBytes is asked on that loop how much clients have sent
     */
    public static void start(
            Throwaway.Factory servers,
            boolean withAof,
            Executor loop,
            BooleanSupplier hasLongWork,
            LongSupplier receivedBytes) {
        String mode = System.getProperty("java.vm.info", "");
        if (mode.contains("emulated-client") || mode.contains("interpreted")) {
            return;
        }
        Runnable work = () -> {
            try {
                // A server that is asked for something at once has its core to itself.
                LockSupport.parkNanos(QUIET_NANOS);
                Leeway leeway = new ProcessLeeway(loop, hasLongWork, receivedBytes);
                int rounds = new WarmUp(servers, withAof, leeway, System::nanoTime, LockSupport::parkNanos).run();
                LOG.debug("The warm-up has ended after {} rounds", rounds);
            } catch (IOException | RuntimeException | Error e) {
                LOG.debug("The warm-up has given up: {}", e instanceof IOException ? e.getMessage() : e.toString());
            }
        };
        try {
            Thread thread = new Thread(work, "ebb-warm-up");
            thread.setDaemon(true);
            thread.start();
        } catch (OutOfMemoryError e) {
            LOG.debug("The warm-up has given up: {}", e.toString());
        }
    }

    /** Returns the number of rounds, or throws the reason for giving up. */
    int run() throws IOException {
        try {
            rehearseWhenIdle();
            return rounds;
        } finally {
            // Otherwise the throwaway servers would lie in the old generation until this pause came at a busy time.
            if (rounds > 0 && becomesQuiet()) {
                leeway.collectGarbage();
            }
        }
    }

    private void rehearseWhenIdle() throws IOException {
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            do {
                sleeper.accept(QUIET_NANOS);
            } while (!leeway.isIdle());
            checkResources();
            lastLookNanos = clock.nanoTime();
            try (Rehearsal rehearsal = new Rehearsal(servers, this::look)) {
                play(rehearsal.begin(withAof));
                return;
            } catch (BusyException e) {
                // What has been compiled so far stays compiled.
            }
        }
        throw new IOException("the server is too busy");
    }

    private void play(Rehearsal.Rounds rehearsal) throws IOException {
        boolean hasSettled = false;
        while (rounds < (hasSettled ? MIN_ROUNDS : MAX_ROUNDS)) {
            long compilingMs = leeway.compilingMs();
            rehearsal.playNext();
            rounds++;
            hasSettled = leeway.compilingMs() - compilingMs < SETTLED_COMPILING_MS;
        }
    }

    private void look() throws IOException {
        long sinceNanos = clock.nanoTime() - lastLookNanos;
        if (sinceNanos < LOOK_NANOS) {
            return;
        }
        lastLookNanos += sinceNanos;
        rehearsedNanos += sinceNanos;
        if (rehearsedNanos > MAX_NANOS) {
            throw new IOException("its time is up after " + rounds + " rounds");
        }
        if (!leeway.isIdle()) {
            if (!becomesQuiet()) {
                throw new BusyException();
            }
            lastLookNanos = clock.nanoTime();
        }
        checkResources();
    }

    /** Waits a little for a period in which the real server is idle, and returns whether there was one. */
    private boolean becomesQuiet() {
        for (int pause = 0; pause < MAX_PAUSES; pause++) {
            sleeper.accept(QUIET_NANOS);
            if (leeway.isIdle()) {
                return true;
            }
        }
        return false;
    }

    private void checkResources() throws IOException {
        Optional<String> shortage = leeway.shortage();
        if (shortage.isPresent()) {
            throw new IOException("the process is short of " + shortage.get());
        }
    }
}
