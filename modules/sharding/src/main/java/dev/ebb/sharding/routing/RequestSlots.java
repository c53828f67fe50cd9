package dev.ebb.sharding.routing;

import dev.ebb.base.slots.HashSlots;
import dev.ebb.commands.Command;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.resp.Request;
import java.util.List;

/** Finds the slot of a request's keys or shard channels. It allocates nothing. */
public final class RequestSlots {
    /** The request names no key. */
    public static final int NONE = -1;

    /** Its keys are in more than one slot. */
    public static final int SEVERAL = -2;

    private RequestSlots() {}

    /** The request must have the right arity. */
    public static int of(Command command, Request request) {
        Keys.Range channels = command.shardChannels();
        // As in Redis, a client may unsubscribe on any node, since the slot may have moved by then.
        int slot = channels == null || command.name().equals("sunsubscribe") ? NONE : of(channels, request);
        List<Keys> keys = command.keys();
        for (int i = 0; i < keys.size(); i++) {
            slot = combine(slot, of(keys.get(i).place(), request));
        }
        return slot;
    }

    /** The slot of two sets of keys together. */
    static int combine(int one, int other) {
        if (one == NONE || one == other) {
            return other;
        }
        return other == NONE ? one : SEVERAL;
    }

    private static int of(Keys.Place place, Request request) {
        int slot = NONE;
        int last = place.lastIn(request);
        for (int index = place.firstIn(request); index <= last; index += place.step()) {
            slot = combine(slot, HashSlots.of(request.get(index)));
        }
        return slot;
    }
}
