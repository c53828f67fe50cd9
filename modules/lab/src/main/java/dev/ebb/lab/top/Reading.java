package dev.ebb.lab.top;

import dev.ebb.lab.client.Info;
import java.util.OptionalLong;

/** One look at a server, and the rates since an earlier one. */
record Reading(Info info, long atNanos, long roundTripNanos) {
    /** Zero if it has restarted or been reset meanwhile. */
    double perSecond(String counter, Reading earlier) {
        return Math.max(0, number(counter) - earlier.number(counter)) * 1e9 / Math.max(1, atNanos - earlier.atNanos);
    }

    /** The mean time that its commands have run for, leaving out INFO, as that is the view's own. */
    double microsPerCommand(Reading earlier) {
        long calls = commandTotal("calls") - earlier.commandTotal("calls");
        return calls <= 0 ? 0 : (double) (commandTotal("usec") - earlier.commandTotal("usec")) / calls;
    }

    /** A field that not every server has. */
    long number(String field) {
        return info.has(field) ? info.number(field) : 0;
    }

    /** For a primary, that of its slowest replica. */
    String lag() {
        if (info.has("master_link_status")) {
            return info.says("master_link_status", "up") ? "-" : "link down";
        }
        OptionalLong worstMs = info.namesLike("slave\\d+")
                .map(info::parts)
                .mapToLong(replica -> replica.has("lag_ms") ? replica.number("lag_ms") : replica.number("lag") * 1000)
                .max();
        return worstMs.isPresent() ? worstMs.getAsLong() + " ms" : "-";
    }

    private long commandTotal(String part) {
        return info.namesLike("cmdstat_(?!info$).*")
                .mapToLong(name -> info.parts(name).number(part))
                .sum();
    }
}
