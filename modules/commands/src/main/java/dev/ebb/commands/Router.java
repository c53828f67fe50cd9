package dev.ebb.commands;

import dev.ebb.commands.declaration.Flag;
import dev.ebb.resp.Request;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** On a shard, decides whether a request's keys are served here. {@link Admission} asks it before it checks the server's state. */
public interface Router {
    /** The short path for a brief command. If it says no, {@link #judge} decides. It allocates nothing. */
    boolean servesAtOnce(Command command, Request request);

    /** The slot of a request's keys. It is negative if there are none, or if they are in several slots. */
    int slotOf(Command command, Request request);

    /**
     * A script's command cannot wait, so it is never told to.
     *
     * @param transaction what the command will run, if it is an EXEC
     * @param flags those of the request, or of the whole transaction
     */
    Verdict judge(
            Origin origin,
            Session session,
            Command command,
            Request request,
            @Nullable Transaction transaction,
            Set<Flag> flags);
}
