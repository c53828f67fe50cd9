package dev.ebb.consensus.commands;

import dev.ebb.commands.Call;
import dev.ebb.commands.CallObserver;
import dev.ebb.commands.Executor;
import dev.ebb.commands.clients.ClientLibrary;

/**
 * Sends Lettuce on to the next member while this one knows no leader.
 *
 * <p>Lettuce asks only the first Sentinel with which its handshake succeeds, whatever the answer. So its connection is
 * closed at the last step of the handshake, where it names itself. Other clients can still connect, and see what is
 * wrong.
 */
final class LettuceDetour implements CallObserver {
    private final Executor executor;

    LettuceDetour(Executor executor) {
        this.executor = executor;
    }

    /** It observes commands only while it is needed, since that slows each of them. */
    void setNeeded(boolean isNeeded) {
        if (isNeeded) {
            executor.observe(this);
        } else {
            executor.stopObserving(this);
        }
    }

    @Override
    public void ran(Call call, long nanos) {
        if (call.command().name().equals("client|setinfo")
                && ClientLibrary.nameOf(call.session()).startsWith("Lettuce")) {
            call.afterwards(call.session().peer()::close);
        }
    }
}
