package dev.ebb.lab.top;

import dev.ebb.client.Info;
import java.util.OptionalLong;

/** One reply to INFO, with the rates since an earlier one. */
record InfoSample(Info info, long atNanos, long roundTripNanos) {
    /** How fast a counter has grown. Zero if the server has restarted or reset its counters meanwhile. */
    double perSecond(String counter, InfoSample earlier) {
        return Math.max(0, number(counter) - earlier.number(counter)) * 1e9 / Math.max(1, atNanos - earlier.atNanos);
    }

    /** The mean time that its commands have run for, leaving out INFO and SHARDS STATUS, which {@code ebb top} itself sends. */
    double microsPerCommand(InfoSample earlier) {
        long calls = commandTotal("calls") - earlier.commandTotal("calls");
        return calls <= 0 ? 0 : (double) (commandTotal("usec") - earlier.commandTotal("usec")) / calls;
    }

    /** Zero if the field is missing, because not every server has every field. */
    long number(String field) {
        return info.has(field) ? info.number(field) : 0;
    }

    /** The replication lag. For a primary, it is that of its slowest replica. */
    String lag() {
        if (info.has("master_link_status")) {
            return info.says("master_link_status", "up") ? "-" : "link down";
        }
        if (info.has("consensus_member0")) {
            return MemberTables.members(info)
                            .mapToLong(member -> member.number("lag"))
                            .max()
                            .orElseThrow()
                    + " entries";
        }
        OptionalLong worstMs = info.namesLike("slave\\d+")
                .map(info::parts)
                .mapToLong(replica -> replica.has("lag_ms") ? replica.number("lag_ms") : replica.number("lag") * 1000)
                .max();
        return worstMs.isPresent() ? worstMs.getAsLong() + " ms" : "-";
    }

    private long commandTotal(String part) {
        return info.namesLike("cmdstat_(?!(info|shards\\|status)$).*")
                .mapToLong(name -> info.parts(name).number(part))
                .sum();
    }
}
