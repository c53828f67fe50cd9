package dev.ebb.server.host;

import java.util.logging.Level;
import java.util.stream.Stream;

/** Redis's log levels, from the most talkative. In slf4j's terms they start at trace, debug, info and warn. */
enum LogLevel {
    DEBUG(Level.FINEST),
    VERBOSE(Level.FINE),
    NOTICE(Level.INFO),
    WARNING(Level.WARNING),
    NOTHING(Level.OFF);

    @SuppressWarnings("ImmutableEnumChecker")
    final Level threshold;

    LogLevel(Level threshold) {
        this.threshold = threshold;
    }

    static LogLevel of(Level level) {
        return Stream.of(WARNING, NOTICE, VERBOSE)
                .filter(candidate -> level.intValue() >= candidate.threshold.intValue())
                .findFirst()
                .orElse(DEBUG);
    }
}
