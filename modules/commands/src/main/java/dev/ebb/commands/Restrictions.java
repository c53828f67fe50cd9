package dev.ebb.commands;

import dev.ebb.commands.declaration.Flag;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * States of the whole server in which it refuses some commands.
 *
 * <p>These states change only between batches of requests, or through commands that have no keys. They are read at
 * those moments and before blocked clients are woken, so that the usual command only has to see that a list is empty.
 */
public final class Restrictions {
    /** When several apply, the first gives the error. */
    public enum Kind {
        HANDED_OVER,
        DISK_FAILURE,
        FEW_REPLICAS,
        READ_ONLY,
        STALE,
        LOADING,
        BUSY;

        boolean bars(Origin origin, Set<Flag> flags) {
            return switch (this) {
                case HANDED_OVER -> true;
                case DISK_FAILURE, FEW_REPLICAS, READ_ONLY -> flags.contains(Flag.WRITE);
                case STALE -> !flags.contains(Flag.STALE);
                case LOADING -> !flags.contains(Flag.LOADING);
                // The running script is what makes the server busy, so its own commands are let through.
                case BUSY -> !flags.contains(Flag.ALLOW_BUSY) && !origin.isScript();
            };
        }
    }

    private record Restriction(Kind kind, BooleanSupplier inForce, Supplier<String> error) {
        Verdict verdictFor(Origin origin) {
            if (kind == Kind.LOADING && origin == Origin.WOKEN) {
                // A reader that is blocked on a replica stays so through a full sync.
                return Verdict.WaitUntil.LOAD_ENDS;
            }
            return new Verdict.Refuse(
                    kind == Kind.STALE && origin.isScript()
                            ? "ERR Can not execute the command on a stale replica"
                            : error.get());
        }
    }

    private final List<Restriction> declared = new ArrayList<>();
    private final List<Restriction> inForce = new ArrayList<>();

    public void add(Kind kind, BooleanSupplier isInForce, Supplier<String> error) {
        declared.add(new Restriction(kind, isInForce, error));
        declared.sort(Comparator.comparing(Restriction::kind));
    }

    boolean isAnyInForce() {
        return !inForce.isEmpty();
    }

    /** The verdict on a request that has these flags. */
    Verdict judge(Origin origin, Set<Flag> flags) {
        for (int i = 0; i < inForce.size(); i++) {
            if (inForce.get(i).kind.bars(origin, flags)) {
                return inForce.get(i).verdictFor(origin);
            }
        }
        return Verdict.RUN;
    }

    /** The error of a restriction of this kind, or null if none is in force. */
    public @Nullable String error(Kind kind) {
        for (int i = 0; i < inForce.size(); i++) {
            if (inForce.get(i).kind == kind) {
                return inForce.get(i).error.get();
            }
        }
        return null;
    }

    public void refresh() {
        inForce.clear();
        for (int i = 0; i < declared.size(); i++) {
            if (declared.get(i).inForce.getAsBoolean()) {
                inForce.add(declared.get(i));
            }
        }
    }
}
