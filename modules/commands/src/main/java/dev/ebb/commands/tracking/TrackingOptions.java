package dev.ebb.commands.tracking;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.Errors;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The options of CLIENT TRACKING.
 *
 * @param redirectId the client that gets the invalidations, or 0 for the tracking client itself
 */
record TrackingOptions(
        long redirectId, boolean broadcast, boolean optIn, boolean optOut, boolean noLoop, List<Slice> prefixes) {
    private static final int FIRST_OPTION = 3;

    static TrackingOptions parse(Call call, Set<Long> clientIds) {
        long redirectId = 0;
        Set<String> switches = new HashSet<>();
        List<Slice> prefixes = new ArrayList<>();
        Iterator<Slice> words = call.wordsFrom(FIRST_OPTION).iterator();
        while (words.hasNext()) {
            String option = words.next().keyword();
            switch (option) {
                case "bcast", "optin", "optout", "noloop" -> switches.add(option);
                case "prefix" -> prefixes.add(argument(words).copy());
                case "redirect" -> redirectId = redirection(argument(words), redirectId, clientIds);
                default -> throw Errors.syntax();
            }
        }
        return new TrackingOptions(
                redirectId,
                switches.contains("bcast"),
                switches.contains("optin"),
                switches.contains("optout"),
                switches.contains("noloop"),
                prefixes);
    }

    Mode mode() {
        if (broadcast) {
            return Mode.BCAST;
        }
        if (optIn) {
            return Mode.OPTIN;
        }
        return optOut ? Mode.OPTOUT : Mode.READS;
    }

    /** Refuses options that contradict each other, or the tracking that is on already. */
    void checkAgainst(@Nullable Tracker current) {
        if (!broadcast && !prefixes.isEmpty()) {
            throw Errors.of("PREFIX option requires BCAST mode to be enabled");
        }
        if (current != null && broadcast != (current.mode() == Mode.BCAST)) {
            throw cannotSwitch("BCAST mode on/off");
        }
        if (broadcast && (optIn || optOut)) {
            throw Errors.of("OPTIN and OPTOUT are not compatible with BCAST");
        }
        if (optIn && optOut) {
            throw Errors.of("You can't specify both OPTIN mode and OPTOUT mode");
        }
        if (current != null && ((optIn && current.mode() == Mode.OPTOUT) || (optOut && current.mode() == Mode.OPTIN))) {
            throw cannotSwitch("OPTIN/OPTOUT mode");
        }
        NavigableSet<Slice> given = new TreeSet<>();
        for (Slice prefix : prefixes) {
            Slice existing = current == null ? null : Prefixes.overlapping(current.prefixes(), prefix);
            if (existing != null) {
                throw overlap(prefix, "an existing", existing);
            }
            Slice earlier = Prefixes.overlapping(given, prefix);
            if (earlier != null) {
                throw overlap(earlier, "another provided", prefix);
            }
            given.add(prefix);
        }
    }

    private static Slice argument(Iterator<Slice> words) {
        if (!words.hasNext()) {
            throw Errors.syntax();
        }
        return words.next();
    }

    private static long redirection(Slice word, long earlierId, Set<Long> clientIds) {
        if (earlierId != 0) {
            throw Errors.of("A client can only redirect to a single other client");
        }
        long id = Call.parseInteger(word, Errors.NOT_INTEGER);
        if (!clientIds.contains(id)) {
            throw Errors.of("The client ID you want redirect to does not exist");
        }
        return id;
    }

    private static CommandException cannotSwitch(String what) {
        return Errors.of("You can't switch " + what
                + " before disabling tracking for this client, and then re-enabling it with a different mode.");
    }

    private static CommandException overlap(Slice prefix, String which, Slice other) {
        return Errors.of("Prefix '" + prefix + "' overlaps with " + which + " prefix '" + other
                + "'. Prefixes for a single client must not overlap.");
    }
}
