package dev.ebb.commands.clients;

import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Pauses;
import dev.ebb.commands.Wait;
import java.util.List;

/** CLIENT PAUSE. A second pause never shortens or weakens the one in force. */
public final class ClientPause implements Chore {
    private static final long MAX_SLEEP_MS = 1000;

    private final Pauses pauses;
    private final Clock clock;
    private Pauses.Scope scope = Pauses.Scope.NONE;
    private long endMs;

    public ClientPause(Pauses pauses, Clock clock) {
        this.pauses = pauses;
        this.clock = clock;
    }

    public List<Command.Declaration> all() {
        return List.of(
                OtherClientCommands.admin(
                        "PAUSE timeout [WRITE | ALL]",
                        "Holds all commands, or only writes, for so many milliseconds. Meanwhile no key expires or is evicted.",
                        this::pause),
                OtherClientCommands.admin("UNPAUSE", "Ends a pause early.", call -> {
                    hold(Pauses.Scope.NONE);
                    call.reply().ok();
                }));
    }

    @Override
    public long run() {
        if (scope == Pauses.Scope.NONE) {
            return IDLE;
        }
        long leftMs = endMs - clock.monotonicMs();
        if (leftMs <= 0) {
            hold(Pauses.Scope.NONE);
            return AT_ONCE;
        }
        return Math.min(leftMs, MAX_SLEEP_MS) * Clock.NANOS_PER_MILLI;
    }

    private void pause(Call call) {
        if (call.size() > 4) {
            throw Errors.syntax();
        }
        if (call.size() == 4 && !call.is(3, "write") && !call.is(3, "all")) {
            throw Errors.of("CLIENT PAUSE mode must be WRITE or ALL");
        }
        long wantedEndMs = clock.monotonicMs() + Math.min(Wait.timeoutFromMillis(call, 2), Long.MAX_VALUE / 2);
        endMs = scope == Pauses.Scope.NONE ? wantedEndMs : Math.max(endMs, wantedEndMs);
        hold(call.is(3, "write") && scope != Pauses.Scope.ALL ? Pauses.Scope.WRITES : Pauses.Scope.ALL);
        call.reply().ok();
    }

    private void hold(Pauses.Scope wanted) {
        scope = wanted;
        pauses.set(this, wanted);
    }
}
