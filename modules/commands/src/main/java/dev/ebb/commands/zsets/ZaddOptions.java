package dev.ebb.commands.zsets;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.zsets.SortedSetValue;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The words between the key and the members of ZADD or GEOADD.
 *
 * @param next the index of the word after them
 */
public record ZaddOptions(Set<AddCondition> conditions, boolean countsChanged, boolean increments, int next) {
    private static final int FIRST = 2;
    private static final ZaddOptions NONE = new ZaddOptions(Set.of(), false, false, FIRST);
    private static final List<String> FOR_SCORES = List.of("nx", "xx", "ch", "gt", "lt", "incr");
    private static final List<String> FOR_PLACES = List.of("nx", "xx", "ch");

    public static ZaddOptions forPlaces(Call call) {
        return parse(call, FOR_PLACES);
    }

    static ZaddOptions forScores(Call call) {
        return parse(call, FOR_SCORES);
    }

    public boolean has(AddCondition condition) {
        return conditions.contains(condition);
    }

    /** The set to add to. It is created, unless nothing new may be added. */
    public @Nullable SortedSetValue open(Call call, KeyEvent event) {
        return has(AddCondition.XX)
                ? call.edit(1, SortedSetValue.TYPE, event)
                : call.editOrCreate(1, SortedSetValue.TYPE, event);
    }

    /** Whether the conditions let the member have this score. */
    public boolean allow(SortedSetValue set, Slice name, double score) {
        if (conditions.isEmpty()) {
            return true;
        }
        double oldScore = set.score(name);
        return conditions.stream().allMatch(condition -> condition.allows(oldScore, score));
    }

    /** Whether the reply counts a member that was put. */
    public boolean counts(double oldScore, double score) {
        return countsChanged ? oldScore != score : Double.isNaN(oldScore);
    }

    private static ZaddOptions parse(Call call, List<String> known) {
        if (!isAny(call, FIRST, known)) {
            return NONE;
        }
        Set<AddCondition> conditions = EnumSet.noneOf(AddCondition.class);
        boolean countsChanged = false;
        boolean increments = false;
        int next = FIRST;
        for (; isAny(call, next, known); next++) {
            switch (call.keyword(next)) {
                case "ch" -> countsChanged = true;
                case "incr" -> increments = true;
                default -> conditions.add(AddCondition.valueOf(call.text(next).toUpperCase(Locale.ROOT)));
            }
        }
        return new ZaddOptions(conditions, countsChanged, increments, next);
    }

    private static boolean isAny(Call call, int index, List<String> keywords) {
        for (int i = 0; i < keywords.size(); i++) {
            if (call.is(index, keywords.get(i))) {
                return true;
            }
        }
        return false;
    }
}
