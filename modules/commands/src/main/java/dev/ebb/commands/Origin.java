package dev.ebb.commands;

import static dev.ebb.commands.Origin.Check.MEMORY;
import static dev.ebb.commands.Origin.Check.PAUSES;
import static dev.ebb.commands.Origin.Check.RESTRICTIONS;
import static dev.ebb.commands.Origin.Check.RIGHTS;
import static dev.ebb.commands.Origin.Check.ROUTE;
import static dev.ebb.commands.Origin.Check.SCRIPTABLE;
import static dev.ebb.commands.Origin.Check.SNAPSHOT;

import java.util.Arrays;

/**
 * Where a command comes from, which decides the checks that {@link Admission} applies to it.
 *
 * <p>Only a command that starts a unit of the stream can wait. One inside a transaction or a script cannot, so its EXEC
 * or EVAL has waited on its behalf.
 */
public enum Origin {
    /** A client's request that is to run now. An EXEC is judged as the sum of its commands. */
    CLIENT(RIGHTS, ROUTE, RESTRICTIONS, MEMORY, PAUSES, SNAPSHOT),

    /** A client's request after MULTI. Queuing it changes no data, so a snapshot does not hold it. */
    QUEUING(RIGHTS, ROUTE, RESTRICTIONS, MEMORY, PAUSES),

    /** A blocked command whose key has changed. Anything may have happened while it waited. */
    WOKEN(RIGHTS, ROUTE, RESTRICTIONS, MEMORY, PAUSES, SNAPSHOT),

    /** A command that the server runs for a client that has gone, whose rights were checked when it asked for that. */
    CLEAN_UP(ROUTE, RESTRICTIONS, PAUSES, SNAPSHOT),
    /** A command that an admitted EXEC runs. Its client may have lost rights since it was queued. */
    TRANSACTION(RIGHTS),

    /** A command of a script that has not written yet, and so can still be stopped cleanly. */
    SCRIPT(SCRIPTABLE, RIGHTS, ROUTE, RESTRICTIONS, MEMORY),

    /** As {@link #SCRIPT}, for one with the {@code allow-oom} flag. */
    SCRIPT_ALLOWING_OOM(SCRIPTABLE, RIGHTS, ROUTE, RESTRICTIONS),

    /** A command of a script that may only read. */
    READ_ONLY_SCRIPT(SCRIPTABLE, RIGHTS, ROUTE, RESTRICTIONS),

    /** A command of a script that has written. The server's state no longer stops it: half a script would be worse. */
    SCRIPT_AFTER_WRITE(SCRIPTABLE, RIGHTS, ROUTE),

    /** A command or transaction from the AOF, a primary or the Raft log. It may be delayed, but it has to be applied. */
    REPLAY(SNAPSHOT),

    /** A command of a script that is itself being replayed. */
    REPLAYED_SCRIPT(SCRIPTABLE);

    /** The checks, in the order in which they are made. */
    enum Check {
        SCRIPTABLE,
        RIGHTS,
        ROUTE,
        RESTRICTIONS,
        MEMORY,
        PAUSES,
        SNAPSHOT
    }

    private final int checks;

    Origin(Check... checks) {
        this.checks = Arrays.stream(checks).mapToInt(Origin::bit).sum();
    }

    boolean undergoes(Check check) {
        return (checks & bit(check)) != 0;
    }

    public boolean isScript() {
        return undergoes(SCRIPTABLE);
    }

    @SuppressWarnings("EnumOrdinal")
    private static int bit(Check check) {
        return 1 << check.ordinal();
    }
}
