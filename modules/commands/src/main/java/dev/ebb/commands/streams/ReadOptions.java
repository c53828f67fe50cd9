package dev.ebb.commands.streams;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Wait;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.resp.Request;

/** The words of XREAD and XREADGROUP. Its fields that end in "At" are indexes of words. */
final class ReadOptions {
    private static final int ABSENT = -1;

    private final Call call;
    private final boolean forGroup;
    private long timeoutMs = ABSENT;
    private long count = Long.MAX_VALUE;
    private long minIdleMs = ABSENT;
    private int groupAt = ABSENT;
    private int keysAt = ABSENT;
    private boolean acknowledges = true;

    ReadOptions(Call call, boolean forGroup) {
        this.call = call;
        this.forGroup = forGroup;
        int index = 1;
        while (keysAt == ABSENT) {
            index += readOption(index);
        }
        if (forGroup && groupAt == ABSENT) {
            throw Errors.of("Missing GROUP option for XREADGROUP");
        }
    }

    /** The first half of the words after STREAMS. A group or a consumer may have that name too. */
    static int firstKeyIn(Request request) {
        int index = 1;
        while (index < request.size() && !request.get(index).is("streams")) {
            index += request.get(index).is("group") ? 3 : 1;
        }
        return index + 1;
    }

    static int lastKeyIn(Request request) {
        int first = firstKeyIn(request);
        return first + (request.size() - first) / 2 - 1;
    }

    int streamCount() {
        return (call.size() - keysAt) / 2;
    }

    int keyAt(int stream) {
        return keysAt + stream;
    }

    int idAt(int stream) {
        return keysAt + streamCount() + stream;
    }

    /** The most entries from each stream. */
    long count() {
        return count;
    }

    Slice group() {
        return call.word(groupAt);
    }

    Slice consumer() {
        return call.word(groupAt + 1);
    }

    /** Whether entries stay pending until they are acknowledged. */
    boolean acknowledges() {
        return acknowledges;
    }

    /** Whether entries that have been pending for long come before the new ones. */
    boolean claims() {
        return minIdleMs != ABSENT;
    }

    /** As in Redis, CLAIM does not apply to the streams that are named after one whose history is read. */
    void stopClaiming() {
        minIdleMs = ABSENT;
    }

    long minIdleMs() {
        return minIdleMs;
    }

    boolean blocks() {
        return timeoutMs != ABSENT;
    }

    Wait newWait() {
        return new Wait(call.wordsFrom(keysAt).subList(0, streamCount()), StreamValue.TYPE, timeoutMs);
    }

    /** Returns how many words it took. */
    private int readOption(int index) {
        int following = call.size() - index - 1;
        if (call.is(index, "block") && following > 0) {
            timeoutMs = Wait.timeoutFromMillis(call, index + 1);
            return 2;
        }
        if (call.is(index, "count") && following > 0) {
            long given = call.integer(index + 1);
            count = given > 0 ? given : Long.MAX_VALUE;
            return 2;
        }
        if (call.is(index, "claim") && following > 0) {
            checkForGroup("CLAIM");
            minIdleMs = call.integer(index + 1, "min-idle-time is not an integer or out of range");
            if (minIdleMs < 0) {
                throw Errors.of("min-idle-time must be a positive integer");
            }
            return 2;
        }
        if (call.is(index, "streams") && following > 0) {
            if (following % 2 != 0) {
                throw Errors.of("Unbalanced '" + call.command().name() + "' list of streams: for each stream key an "
                        + (forGroup ? "ID or '>'" : "ID, '+', or '$'") + " must be specified.");
            }
            keysAt = index + 1;
            return 1;
        }
        if (call.is(index, "group") && following > 1) {
            checkForGroup("GROUP");
            groupAt = index + 1;
            return 3;
        }
        if (call.is(index, "noack")) {
            checkForGroup("NOACK");
            acknowledges = false;
            return 1;
        }
        throw Errors.syntax();
    }

    private void checkForGroup(String option) {
        if (!forGroup) {
            throw Errors.of("The " + option + " option is only supported by XREADGROUP. You called XREAD instead.");
        }
    }
}
