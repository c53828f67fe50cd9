package dev.ebb.commands.zsets;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Results;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.zsets.Scored;
import dev.ebb.keyspace.zsets.SortedSetValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the commands on sorted sets share: their events, the shapes of their replies, and storing a result. */
public final class SortedSets {
    public static final KeyEvent ZADD = event("zadd");

    private SortedSets() {}

    public static KeyEvent event(String name) {
        return new KeyEvent(name, KeyEvent.Category.SORTED_SET);
    }

    /** NaN where the set or the member is absent. */
    public static double scoreIn(@Nullable SortedSetValue set, Slice name) {
        return set == null ? Double.NaN : set.score(name);
    }

    /** Puts members, whose names all differ, in place of whatever the key holds, and replies with their number. */
    public static void store(Call call, Slice key, List<Scored> members, KeyEvent event) {
        if (members.isEmpty()) {
            call.database().delete(key);
        } else {
            boolean isSmall = Results.isSmall(members, member -> member.name().length());
            Results.store(call, key, SortedSetValue.TYPE, event, isSmall, set -> set.fill(members));
        }
        call.reply().integer(members.size());
    }

    /** Nil for NaN. */
    static void replyWithScore(Call call, double score) {
        if (Double.isNaN(score)) {
            call.reply().nil();
        } else {
            call.reply().real(score);
        }
    }
}
