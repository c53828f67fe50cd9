package dev.ebb.server.simulation;

import static dev.ebb.server.simulation.Timeline.MS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.bytes.Slice;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Clients that contend for two locks, and the checks of what they are told: nobody gets a lock that another still holds,
 * a holder keeps its lock, and tokens grow. Each contender has a connection and an owner's name of its own.
 */
public final class LockContenders {
    /** A server that may grant locks, and how far its promises reach. */
    public interface Venue {
        SimulatedProcess server();

        /** Tokens must grow among the venues whose histories are equal. */
        Object history();

        /** A grant must stand for as long as this stays equal, unless its holder or its lease ends it. */
        Object era();

        /** A token that the server is known to have stored, whoever gave it, or 0. */
        long storedToken();

        /** The slowest of the clocks that may start or end a lease. */
        long slowestClockMs();

        long fastestClockMs();
    }

    private final Map<Object, Long> highestTokens = new HashMap<>();
    private final Set<List<Object>> givenTokens = new HashSet<>();
    private final List<Contender> holders = new ArrayList<>();
    private final Timeline time;
    private final int database;
    private final String prefix;
    private final Runnable onHandOver;
    private int count;
    private boolean isStopped;

    /**
     * @param prefix starts the names of the locks
     * @param onHandOver runs when a client gets a lock that was held when it asked
     */
    public LockContenders(Timeline time, int database, String prefix, Runnable onHandOver) {
        this.time = time;
        this.database = database;
        this.prefix = prefix;
        this.onHandOver = onHandOver;
    }

    /** Has a new client try for a lock. */
    public void contendAt(Venue venue) {
        new Contender(venue).begin();
    }

    /** No client sends anything from now on. */
    public void stop() {
        isStopped = true;
    }

    private final class Contender extends Socket {
        private final Deque<Consumer<String>> awaited = new ArrayDeque<>();
        private final StringBuilder received = new StringBuilder();
        private final String owner = "contender-" + count++;
        private final String key;
        private final long leaseMs;
        private final Venue venue;
        private final Object era;
        private final long earliestLeaseEndMs;
        private final long tokenToExceed;
        private boolean hasLeft;

        Contender(Venue venue) {
            super(time, venue.server(), "contender");
            this.venue = venue;
            era = venue.era();
            // Exclusion is promised only for a lease that covers the clocks' skew. Short leases give many tokens.
            boolean isLong = !time.oneIn(3);
            key = prefix + (isLong ? "lock:long" : "lock:short");
            leaseMs = isLong
                    ? venue.fastestClockMs() - venue.slowestClockMs() + time.oneOf(500, 1500)
                    : time.oneOf(20, 200);
            earliestLeaseEndMs = venue.slowestClockMs() + leaseMs;
            tokenToExceed = Math.max(venue.storedToken(), highestTokens.getOrDefault(venue.history(), 0L));
        }

        void begin() {
            List<String> acquire = new ArrayList<>(List.of("LOCK", "ACQUIRE", key, owner, Long.toString(leaseMs)));
            if (!time.oneIn(4)) {
                acquire.addAll(List.of("WAIT", time.oneOf("20", "300", "1000")));
            }
            if (time.oneIn(2)) {
                acquire.add("CONNECTION");
            }
            boolean isContested = holders.stream().anyMatch(this::excludes);
            ask(List.of("SELECT", Integer.toString(database)), reply -> {
                if (reply.equals("+OK")) {
                    ask(acquire, answer -> noteAnswer(acquire, answer, isContested));
                } else {
                    hangUp();
                }
            });
            if (time.oneIn(8)) {
                later(this::hangUp);
            }
        }

        @Override
        public void send(Slice bytes) {
            received.append(new String(bytes.toBytes(), ISO_8859_1));
            // Each reply that it can get is one line.
            for (int end = received.indexOf("\r\n"); end >= 0; end = received.indexOf("\r\n")) {
                String reply = received.substring(0, end);
                received.delete(0, end + 2);
                time.note(venue.server(), () -> owner + " is told " + reply);
                check(!reply.contains("internal error"), "is told " + reply);
                awaited.remove().accept(reply);
            }
        }

        @Override
        public void close() {
            leave();
            inbound.silence();
        }

        private void noteAnswer(List<String> acquire, String reply, boolean wasContested) {
            if (!reply.startsWith(":")) {
                hangUp();
                return;
            }
            long token = Long.parseLong(reply.substring(1));
            check(token > tokenToExceed, "has got token " + token + " after " + tokenToExceed);
            check(givenTokens.add(List.of(venue.history(), token)), "has got token " + token + ", as another has");
            highestTokens.merge(venue.history(), token, Math::max);
            if (hasLeft) {
                return;
            }
            for (Contender other : holders) {
                check(!isEntitled() || !excludes(other), "has got " + key + " while " + other.owner + " holds it");
            }
            holders.add(this);
            if (wasContested) {
                onHandOver.run();
            }
            later(() -> work(acquire, reply));
        }

        private void work(List<String> acquire, String grant) {
            switch (time.below(8)) {
                case 0 -> hangUp();
                // It stalls, and leaves the lock to its lease.
                case 1 -> {}
                case 2 -> askAsHolder(acquire, grant, this::release);
                case 3, 4 ->
                    askAsHolder(List.of("LOCK", "RENEW", key, owner, Long.toString(leaseMs)), ":1", this::release);
                default -> release();
            }
        }

        private void release() {
            holders.remove(this);
            askAsHolder(List.of("LOCK", "RELEASE", key, owner), ":1", this::hangUp);
        }

        private void askAsHolder(List<String> command, String expected, Runnable next) {
            ask(command, reply -> {
                check(
                        reply.equals(expected) || reply.startsWith("-") || !isEntitled(),
                        "holds its lock, but is told " + reply + " for " + command);
                later(next);
            });
        }

        private boolean excludes(Contender holder) {
            return holder.key.equals(key) && holder.era.equals(era) && holder.isEntitled();
        }

        /** Whether nothing but its own release can have ended its grant yet. */
        private boolean isEntitled() {
            return !hasLeft && era.equals(venue.era()) && venue.fastestClockMs() <= earliestLeaseEndMs;
        }

        private void ask(List<String> command, Consumer<String> onReply) {
            if (!hasLeft && !isStopped) {
                time.note(venue.server(), () -> owner + " sends " + command);
                awaited.add(onReply);
                request(List.of(command));
            }
        }

        private void hangUp() {
            if (!hasLeft) {
                leave();
                inbound.finish();
            }
        }

        private void leave() {
            hasLeft = true;
            holders.remove(this);
        }

        private void later(Runnable action) {
            time.after(time.upTo(150 * MS), () -> {
                if (!isStopped) {
                    action.run();
                }
            });
        }

        private void check(boolean holds, String otherwise) {
            if (!holds) {
                throw new AssertionError("lock: " + owner + " at " + venue.server() + " " + otherwise);
            }
        }
    }
}
