package dev.ebb.consensus.ratis;

import dev.ebb.consensus.raft.Failures;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.ratis.util.JmxRegister;
import org.slf4j.LoggerFactory;

/**
 * Passes Ratis's warnings on to Ebb's log. Ratis writes a stack trace for each try to reach a node that is down. So a
 * warning becomes one short line, and others from the same place about the same peer are only counted for a minute.
 */
final class RatisLog extends Handler {
    static final Duration QUIET_TIME = Duration.ofMinutes(1);

    private static final org.slf4j.Logger LOG = LoggerFactory.getLogger(RatisLog.class);

    /** Some of Ratis's messages quote a whole entry. */
    private static final int MAX_CHARS = 400;

    /** Ratis writes the far end of a message as "sender->receiver". */
    private static final Pattern RECEIVER = Pattern.compile("->[\\w.:\\[\\]-]+:\\d+");

    private static final class Repeats {
        long quietUntilMs = Long.MIN_VALUE;
        int count;
    }

    /** By the method of Ratis that warns and the peer that it names, so the map stays small. */
    private final Map<String, Repeats> repeats = new HashMap<>();

    private final Consumer<String> warnings;

    // The JDK forgets the settings of a logger that nobody holds.
    private final Logger ratis = Logger.getLogger("org.apache.ratis");
    private final Logger jmx = Logger.getLogger(JmxRegister.class.getName());

    RatisLog(Consumer<String> warnings) {
        this.warnings = warnings;
    }

    /** Ratis's loggers belong to the process, so this replaces the handler of any other node in it. */
    static RatisLog install() {
        RatisLog log = new RatisLog(LOG::warn);
        synchronized (log.ratis) {
            Stream.of(log.ratis.getHandlers()).forEach(log.ratis::removeHandler);
            log.ratis.addHandler(log);
        }
        log.ratis.setUseParentHandlers(false);
        log.ratis.setLevel(LOG.isDebugEnabled() ? Level.INFO : Level.WARNING);
        // Ratis's JMX registration warns of the colon in a node's name, and then succeeds with the name in quotes.
        log.jmx.setLevel(Level.OFF);
        return log;
    }

    @Override
    public void publish(LogRecord record) {
        LOG.debug("Ratis: {}", record.getMessage(), record.getThrown());
        if (record.getLevel().intValue() >= Level.WARNING.intValue() && !isEndOfFeed(record)) {
            lineFor(record).ifPresent(warnings);
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}

    private synchronized Optional<String> lineFor(LogRecord record) {
        String message = String.valueOf(record.getMessage());
        Matcher receiver = RECEIVER.matcher(message);
        String kind = record.getLoggerName() + record.getSourceMethodName() + (receiver.find() ? receiver.group() : "");
        Repeats earlier = repeats.computeIfAbsent(kind, unseen -> new Repeats());
        if (record.getMillis() < earlier.quietUntilMs) {
            earlier.count++;
            return Optional.empty();
        }
        String cause = record.getThrown() == null ? "" : ": " + Failures.cause(record.getThrown());
        String skipped = earlier.count == 0 ? "" : " (and " + earlier.count + " like it since the last)";
        earlier.quietUntilMs = record.getMillis() + QUIET_TIME.toMillis();
        earlier.count = 0;
        return Optional.of("Ratis: " + shorten(message) + shorten(cause) + skipped);
    }

    /** An interrupt is how Ratis stops a feed, at every change of leader. */
    private static boolean isEndOfFeed(LogRecord record) {
        return String.valueOf(record.getMessage()).contains(FollowerFeed.class.getSimpleName() + " is interrupted");
    }

    private static String shorten(String text) {
        String line = text.replace("@" + Peers.GROUP, "").replaceAll("\\s+", " ");
        return line.length() <= MAX_CHARS ? line : line.substring(0, MAX_CHARS) + "...";
    }
}
