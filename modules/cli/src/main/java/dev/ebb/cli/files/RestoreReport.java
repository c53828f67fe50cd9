package dev.ebb.cli.files;

import dev.ebb.client.Remote;
import dev.ebb.tools.recovery.RestoreTally;

/** What {@code restore --into} has done, for a person. */
final class RestoreReport {
    private RestoreReport() {}

    static void print(RestoreTally tally, Remote target, boolean replaces) {
        long existing = tally.count(RestoreTally.Fate.EXISTING);
        System.out.println("Restored " + keys(tally.count(RestoreTally.Fate.RESTORED)) + " into " + target + "."
                + (tally.total() == 0 ? " No key of the source matches." : ""));
        System.out.println("Kept " + existing + " that the target already has"
                + (existing == 0
                        ? "."
                        : replaces ? ": a lock overwrites nothing." : ": --replace would overwrite them."));
        System.out.println("Skipped " + tally.count(RestoreTally.Fate.EXPIRED) + " that are past their deadline.");
        if (tally.dataTime() != null) {
            System.out.println("The log was read up to its change at " + Moments.format(tally.dataTime()) + ".");
        }
        if (tally.locks() > 0) {
            System.out.println(
                    "Of the restored keys, " + tally.locks()
                            + " had been locks. Those are plain strings now, which keep their names taken until their deadlines.");
        }
        tally.refusals().forEach((reason, refusal) -> {
            long unnamed = refusal.keys() - refusal.names().size();
            complain("refused " + keys(refusal.keys()) + ": " + reason + " (" + String.join(", ", refusal.names())
                    + (unnamed == 0 ? "" : ", and " + unnamed + " more") + ")");
        });
        if (tally.failure() != null) {
            complain(tally.failure() + ". " + keys(tally.count(RestoreTally.Fate.UNKNOWN))
                    + " may or may not have been written, and " + tally.count(RestoreTally.Fate.UNSENT)
                    + " were not sent. Run it again to go on");
        }
    }

    private static String keys(long count) {
        return count + (count == 1 ? " key" : " keys");
    }

    private static void complain(String problem) {
        System.err.println("ebb: " + ForeignText.oneLine(problem));
    }
}
