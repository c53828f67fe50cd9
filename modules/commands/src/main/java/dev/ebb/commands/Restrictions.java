package dev.ebb.commands;

import dev.ebb.commands.declaration.Flag;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * States of the whole server in which it refuses some commands.
 *
 * <p>They change between batches of requests, or through commands that have no keys. So they are read then, and the
 * usual command pays for one look at an empty list.
 */
public final class Restrictions {
    /** When several apply, the first gives the error. */
    public enum Kind {
        DISK_FAILURE,
        FEW_REPLICAS,
        READ_ONLY,
        STALE,
        LOADING,
        BUSY;

        boolean bars(Command command) {
            return switch (this) {
                case DISK_FAILURE, FEW_REPLICAS, READ_ONLY -> command.has(Flag.WRITE);
                case STALE -> !command.has(Flag.STALE);
                case LOADING -> !command.has(Flag.LOADING);
                case BUSY -> !command.has(Flag.ALLOW_BUSY);
            };
        }
    }

    private record Restriction(Kind kind, BooleanSupplier inForce, Supplier<String> error) {}

    private final List<Restriction> declared = new ArrayList<>();
    private final List<Restriction> inForce = new ArrayList<>();

    public void add(Kind kind, BooleanSupplier isInForce, Supplier<String> error) {
        declared.add(new Restriction(kind, isInForce, error));
        declared.sort(Comparator.comparing(Restriction::kind));
    }

    /** The error for the command, or null if it may run. */
    public @Nullable String refusal(Command command) {
        for (int i = 0; i < inForce.size(); i++) {
            if (inForce.get(i).kind.bars(command)) {
                return inForce.get(i).error.get();
            }
        }
        return null;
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
