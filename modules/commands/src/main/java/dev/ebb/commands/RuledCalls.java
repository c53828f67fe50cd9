package dev.ebb.commands;

import dev.ebb.commands.declaration.Flag;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.DefaultTtls;
import dev.ebb.keyspace.ExpiryStreams;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.expiry.Deadlines;
import dev.ebb.keyspace.expiry.TtlUnit;
import java.util.List;

/** What {@code key-rule} adds before and after a command. A replica and a replay apply no rules. */
final class RuledCalls {
    private final Keyspace keyspace;
    private final DefaultTtls defaultTtls;
    private final ExpiryStreams expiryStreams;
    private final DefaultTtls.Resolver resolver;

    RuledCalls(Keyspace keyspace, Deadlines deadlines) {
        this.keyspace = keyspace;
        defaultTtls = keyspace.defaultTtls();
        expiryStreams = keyspace.expiryStreams();
        resolver = (database, key, ttlSeconds) -> deadlines.resolve(database, key, ttlSeconds, TtlUnit.EX);
    }

    boolean areInForce() {
        return !keyspace.keyRules().isEmpty()
                && !keyspace.rules().isReplica()
                && !keyspace.rules().isApplying();
    }

    /** Comes first in the command's scope. {@link ExpiryStreams} says why the command's keys expire now. */
    void beforeHandler(Call call) {
        if (expiryStreams.mayBeOwedEntries() && !namesOneKeyAtMost(call)) {
            call.command().keysIn(call.request()).forEach(key -> expiryStreams.expireAhead(call.database(), key));
        }
        if (call.command().has(Flag.WRITE)) {
            defaultTtls.begin(resolver);
        }
    }

    /** Comes after the command's own effects have been stated. */
    void afterEffects(Call call) {
        defaultTtls.finish(call::stateDeadline);
    }

    /** Comes last, however the command has ended. */
    void end() {
        defaultTtls.end();
    }

    /**
     * A command with one key need not have it expired in advance. No rule applies to a stream that {@code expired-to}
     * names, so such a command cannot touch both an expiring key and its stream.
     */
    private static boolean namesOneKeyAtMost(Call call) {
        List<Keys> keys = call.command().keys();
        return keys.isEmpty()
                || (keys.size() == 1
                        && keys.get(0).place() instanceof Keys.Range range
                        && range.lastIn(call.request()) <= range.first());
    }
}
