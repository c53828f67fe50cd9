package dev.ebb.consensus.roles;

import dev.ebb.base.settings.Directives;
import dev.ebb.consensus.log.LogEntry;

/**
 * @param entryBytes the most effects in one entry: a larger batch takes several
 * @param unsealedBytes how much may wait for the next batch before writes have to wait too
 */
public record BatchLimits(int entryBytes, int unsealedBytes) {
    public static BatchLimits of(Directives directives) {
        return new BatchLimits(
                directives.threshold("consensus-entry-bytes", 64, LogEntry.MAX_EFFECT_BYTES),
                directives.threshold("consensus-unsealed-bytes", 64, 16 << 20));
    }
}
