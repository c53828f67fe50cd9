package dev.ebb.server.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

/** The states that one machine's data has been through, across its restarts, and how far back a restart may go. */
final class Ledger {
    private final List<Data> states = new ArrayList<>(List.of(Data.EMPTY));
    private int survivesKill;
    private int survivesPowerCut;

    void add(Data state) {
        states.add(state);
    }

    int lastIndex() {
        return states.size() - 1;
    }

    int acknowledgedIndex() {
        return survivesKill;
    }

    void promiseAgainstKill(int index) {
        survivesKill = Math.max(survivesKill, index);
    }

    void promiseAgainstPowerCut(int index) {
        promiseAgainstKill(index);
        survivesPowerCut = Math.max(survivesPowerCut, index);
    }

    void notePowerCut() {
        survivesKill = survivesPowerCut;
    }

    /**
     * Checks what a restart has found, and goes on from there.
     *
     * @param mayDiffer whether a key of a past state can have gone by now, through expiry or eviction
     * @return how many states were lost
     */
    int recover(Object who, Data found, BiPredicate<Data, String> mayDiffer) {
        int index = lastIndex();
        while (index >= 0 && !explains(states.get(index), found, mayDiffer)) {
            index--;
        }
        if (index < 0) {
            throw new AssertionError(
                    "prefix: " + who + " has recovered data that it never held; it differs from its last in "
                            + found.differencesFrom(states.get(lastIndex())));
        }
        if (index < survivesKill) {
            throw new AssertionError(
                    "durability: " + who + " has recovered state " + index + " after acknowledging state "
                            + survivesKill + "; they differ in " + found.differencesFrom(states.get(survivesKill)));
        }
        int lost = lastIndex() - index;
        states.subList(index + 1, states.size()).clear();
        return lost;
    }

    private static boolean explains(Data past, Data found, BiPredicate<Data, String> mayDiffer) {
        return past.differencesFrom(found).stream().allMatch(name -> mayDiffer.test(past, name));
    }
}
