package dev.ebb.commands;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Scope;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.effects.Effect;
import dev.ebb.keyspace.hashes.HashValue;
import dev.ebb.rdb.codec.DumpPayloads;

/** Puts whole values in the effect stream, where a request would not lead to the same data elsewhere. */
public final class Restatement {
    private Restatement() {}

    /** States a value as a RESTORE of this payload, to which the caller may add options. */
    public static Effect restore(Call call, Value value, Slice payload) {
        return call.effect("RESTORE")
                .word(value.key())
                .word(value.hasDeadline() ? value.deadlineMs() : 0)
                .word(payload)
                .word("REPLACE")
                .word("ABSTTL");
    }

    /**
     * States a hash's field deadlines as HPEXPIREATs, because no DUMP payload that both Redis and Valkey accept can
     * carry them. A set's or a sorted set's payload includes its members' deadlines.
     */
    public static void fieldDeadlines(Call call, Value value) {
        if (value instanceof HashValue hash) {
            hash.forEachStoredDeadline((field, deadlineMs) -> call.effect("HPEXPIREAT")
                    .word(hash.key())
                    .word(deadlineMs)
                    .word("FIELDS")
                    .word(1)
                    .word(field));
        }
    }

    /** States what each of the command's keys holds now, for a command that has stopped partway. */
    static void ofKeys(Call call) {
        call.noEffect();
        if (!call.keyspace().effects().hasConsumer()) {
            return;
        }
        DumpPayloads payloads = new DumpPayloads();
        for (Slice key : call.command().keysIn(call.request()).toList()) {
            try (Scope scope = call.keyspace().openScope(true)) {
                Value value = call.database().inspect(key);
                if (value == null) {
                    call.effect("DEL").word(key);
                } else {
                    restore(call, value, payloads.writePortable(value));
                    TokenNotes.state(call, value);
                    fieldDeadlines(call, value);
                }
            }
        }
    }
}
