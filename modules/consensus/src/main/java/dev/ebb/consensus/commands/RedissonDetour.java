package dev.ebb.consensus.commands;

import dev.ebb.base.time.Clock;
import dev.ebb.commands.Command;
import dev.ebb.commands.RejectionListener;
import dev.ebb.commands.Session;
import dev.ebb.commands.SessionState;
import dev.ebb.commands.clients.ClientLibrary;
import java.util.stream.Stream;

/**
 * Makes Redisson try the next member while this one refuses PING.
 *
 * <p>Redisson's handshake with a Sentinel ends with a PING. If that gets a transient error such as LOADING, Redisson
 * repeats the handshake once a second for ever, and asks no other Sentinel. A real Sentinel never loads data, but a
 * member that is cut off can be loading for hours. PING has to go on failing, as health checks rely on it, so the
 * connection is closed at the second refused PING instead.
 *
 * <p>Redisson does not send its library's name, so it is recognized by elimination: a connection is left open if it has
 * named its library, or if its PINGs come faster than Redisson's would.
 */
public final class RedissonDetour implements RejectionListener {
    private static final long MIN_REPEAT_MS = 900;

    private record RefusedPing(long atMs) implements SessionState {}

    private final Clock clock;

    public RedissonDetour(Clock clock) {
        this.clock = clock;
    }

    @Override
    public void rejected(Session session, Command command, String error) {
        if (!command.name().equals("ping")
                || Stream.of("LOADING ", "MASTERDOWN ", "BUSY ").noneMatch(error::startsWith)
                || session.isSubscribed()
                || !ClientLibrary.nameOf(session).isEmpty()) {
            return;
        }
        RefusedPing last = session.state(RefusedPing.class);
        if (last != null && clock.monotonicMs() - last.atMs >= MIN_REPEAT_MS) {
            session.peer().close();
        } else {
            session.detach(RefusedPing.class);
            session.attach(new RefusedPing(clock.monotonicMs()));
        }
    }
}
