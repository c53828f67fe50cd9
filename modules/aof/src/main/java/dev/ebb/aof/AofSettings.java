package dev.ebb.aof;

import dev.ebb.aof.format.AofFolder;
import dev.ebb.aof.format.BatchLine;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Syntaxes;

/** The AOF's directives. */
public final class AofSettings {
    enum FsyncPolicy {
        ALWAYS,
        EVERYSEC,
        NO
    }

    final Directive<Boolean> enabled;
    final Directive<FsyncPolicy> fsync;
    final Directive<String> fileName;
    final Directive<String> folderName;
    final Directive<Integer> rewritePercentage;
    final Directive<Long> rewriteMinBytes;
    final Directive<Boolean> loadsTruncated;
    final Directive<Boolean> sparesSnapshots;
    final Directive<Integer> keepHistorySeconds;

    /** The most that an increment keeps for a retry while its writes fail. */
    final int maxUnwrittenBytes;

    /** The most that one system call writes. A longer batch takes several. */
    final int writeBytes;

    public AofSettings(Directives directives) {
        maxUnwrittenBytes = directives.threshold("aof-unwritten-bytes", 0, 32 << 20);
        writeBytes = directives.threshold("aof-write-bytes", BatchLine.MAX_BYTES, 256 << 10);
        enabled = directives.yesNo("appendonly", false, "Logs every change to the AOF, and loads that at start.");
        fsync = directives.choice(
                "appendfsync",
                FsyncPolicy.EVERYSEC,
                "When the AOF is forced to disk: before any reply that depends on it, once a second, or when the OS likes.");
        fileName = directives
                .declare(
                        "appendfilename",
                        Syntaxes.fileName(),
                        AofFolder.DEFAULT_NAME,
                        "What the names of the AOF's files start with.")
                .fixedAtStart();
        folderName = directives
                .declare(
                        "appenddirname",
                        Syntaxes.fileName(),
                        AofFolder.DEFAULT_FOLDER_NAME,
                        "The AOF's folder, within `dir`.")
                .fixedAtStart();
        rewritePercentage = directives.integer(
                "auto-aof-rewrite-percentage",
                100,
                0,
                Integer.MAX_VALUE,
                "Rewrites the AOF when it has grown by this share since the last rewrite. 0 is never.");
        rewriteMinBytes = directives.size(
                "auto-aof-rewrite-min-size",
                64L << 20,
                0,
                "No automatic rewrite starts until the AOF is larger than this.");
        keepHistorySeconds = directives.declare(
                "aof-keep-history",
                Syntaxes.seconds(),
                0,
                "Keeps the AOF files that a rewrite replaces for this long, so that `ebb restore` can reach back past the rewrite. 0 keeps none.");
        loadsTruncated = directives.yesNo(
                "aof-load-truncated",
                true,
                "If a crash has left the AOF's last write incomplete, moves that write to a separate file and starts. With `no` the server refuses to start.");
        sparesSnapshots = directives.yesNo(
                "no-appendfsync-on-rewrite",
                false,
                "Puts off the fsyncs of `everysec` while a snapshot is being written. It never weakens `always`.");
    }

    public boolean isEnabled() {
        return enabled.get();
    }
}
