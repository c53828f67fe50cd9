package dev.ebb.consensus.commands;

import dev.ebb.base.time.Clock;
import dev.ebb.commands.Call;
import dev.ebb.commands.CallObserver;
import dev.ebb.commands.Executor;
import dev.ebb.commands.clients.ClientLibrary;
import dev.ebb.consensus.status.GroupStatus;

/**
 * Sends Lettuce on to the next member while this one knows no leader.
 *
 * <p>Lettuce asks only the first Sentinel with which its handshake succeeds, whatever the answer. So its connection is
 * closed at the last step of the handshake, where it names itself. Other clients can still connect, and see what is
 * wrong.
 *
 * <p>If every member has turned it away, Lettuce dials the last leader that it had, and never checks its role. It would
 * stay on that node for good if an election ended just then. So a follower goes on turning it away for a little longer.
 */
final class LettuceDetour implements CallObserver {
    private static final long FOLLOWER_DELAY_MS = 2000;

    private final Executor executor;
    private final Clock clock;
    private long admitsAsFollowerFromMs = Long.MIN_VALUE;

    LettuceDetour(Executor executor, Clock clock) {
        this.executor = executor;
        this.clock = clock;
    }

    /** It observes commands only while it is needed, since that slows each of them. */
    void review(GroupStatus status) {
        boolean knowsLeader = status.leader().isPresent();
        boolean leads = knowsLeader && status.self().leads();
        if (leads || !knowsLeader) {
            admitsAsFollowerFromMs = clock.monotonicMs() + FOLLOWER_DELAY_MS;
        }
        if (leads || clock.monotonicMs() >= admitsAsFollowerFromMs) {
            executor.stopObserving(this);
        } else {
            executor.observe(this);
        }
    }

    @Override
    public void ran(Call call) {
        if (call.command().name().equals("client|setinfo")
                && ClientLibrary.nameOf(call.session()).startsWith("Lettuce")) {
            call.afterwards(call.session().peer()::close);
        }
    }
}
