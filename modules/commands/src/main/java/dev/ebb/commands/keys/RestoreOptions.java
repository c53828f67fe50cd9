package dev.ebb.commands.keys;

import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.keyspace.AccessStamps;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.effects.Effect;
import dev.ebb.keyspace.expiry.TtlUnit;

/** What follows RESTORE's payload. */
final class RestoreOptions {
    private static final int UNSET = -1;

    private boolean replaces;
    private TtlUnit unit = TtlUnit.PX;
    private long idleSeconds = UNSET;
    private long frequency = UNSET;

    RestoreOptions(Call call) {
        int index = 4;
        while (index < call.size()) {
            String keyword = call.keyword(index++);
            if (keyword.equals("replace")) {
                replaces = true;
            } else if (keyword.equals("absttl")) {
                unit = TtlUnit.PXAT;
            } else if (keyword.equals("idletime") && frequency == UNSET) {
                idleSeconds = upTo(call.integer(index++), Long.MAX_VALUE, "Invalid IDLETIME value, must be >= 0");
            } else if (keyword.equals("freq") && idleSeconds == UNSET) {
                frequency = upTo(
                        call.integer(index++),
                        AccessStamps.MAX_FREQUENCY,
                        "Invalid FREQ value, must be >= 0 and <= 255");
            } else {
                throw Errors.syntax();
            }
        }
    }

    boolean replaces() {
        return replaces;
    }

    long deadlineMs(Call call) {
        long ttl = upTo(call.integer(2), Long.MAX_VALUE, "Invalid TTL value, must be >= 0");
        return ttl == 0 ? Database.NO_DEADLINE : call.deadline(ttl, unit);
    }

    /** Gives the value its history of use, and ends the effect with the same. */
    void restoreUsage(AccessStamps stamps, Value value, Effect effect) {
        if (idleSeconds != UNSET) {
            stamps.setIdleSeconds(value, idleSeconds);
            effect.word("IDLETIME").word(idleSeconds);
        } else if (frequency != UNSET) {
            stamps.setFrequency(value, (int) frequency);
            effect.word("FREQ").word(frequency);
        }
    }

    private static long upTo(long number, long max, String error) {
        if (number < 0 || number > max) {
            throw Errors.of(error);
        }
        return number;
    }
}
