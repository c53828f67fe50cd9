package dev.ebb.commands.options;

import dev.ebb.base.bytes.Slice;
import java.util.List;
import java.util.function.Predicate;

/** Tests a member against several sets, each of which is given as its test of membership. */
public final class Memberships {
    private Memberships() {}

    public static boolean isInAll(Slice member, List<Predicate<Slice>> sets) {
        for (int i = 0; i < sets.size(); i++) {
            if (!sets.get(i).test(member)) {
                return false;
            }
        }
        return true;
    }

    public static boolean isInAny(Slice member, List<Predicate<Slice>> sets) {
        for (int i = 0; i < sets.size(); i++) {
            if (sets.get(i).test(member)) {
                return true;
            }
        }
        return false;
    }
}
