package dev.ebb.consensus.ratis;

import dev.ebb.consensus.storage.MemberFolder;
import dev.ebb.consensus.storage.Watermark;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks after the folder of a running member, on a thread of its own: it keeps the watermark, removes abandoned
 * transfers, and sets the log aside once damage has been found in it.
 */
final class Caretaker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Caretaker.class);
    private static final Duration PERIOD = Duration.ofMillis(100);
    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(1);
    private static final int ROUNDS_PER_SWEEP = 5;

    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("ebb-raft-folder", true));
    private final Division division;
    private final MemberFolder folder;
    private final Function<@Nullable String, CompletableFuture<?>> handOver;
    private final Runnable onNews;
    private Watermark written = Watermark.NONE;
    private CompletableFuture<?> yielding = CompletableFuture.completedFuture(null);
    private long rounds;
    private String lastWarning = "";
    private volatile @Nullable String failure;

    /** @param handOver gives the lead to the member of that name, or steps down */
    Caretaker(
            Division division,
            MemberFolder folder,
            Function<@Nullable String, CompletableFuture<?>> handOver,
            Runnable onNews) {
        this.division = division;
        this.folder = folder;
        this.handOver = handOver;
        this.onNews = onNews;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A round reports its own failure.
    void start() {
        thread.scheduleWithFixedDelay(this::doRound, 0, PERIOD.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Why a damaged log could not be set aside, or null. */
    @Nullable
    String failure() {
        return failure;
    }

    /** A last round brings the watermark up to date. */
    @Override
    public void close() {
        if (!thread.isShutdown()) {
            CompletableFuture<Void> last = CompletableFuture.runAsync(this::doRound, thread);
            thread.shutdown();
            last.completeOnTimeout(null, CLOSE_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        }
    }

    private void doRound() {
        RaftServer.Division own = division.get();
        try {
            if (own != null) {
                tend(own);
            }
            if (rounds++ % ROUNDS_PER_SWEEP == 0) {
                folder.lookForDamagedFolders();
                if (own != null) {
                    folder.removeAbandonedTransfers(own, Instant.now());
                }
            }
        } catch (IOException | RuntimeException e) {
            warn("Cannot look after the consensus folder: " + e);
        }
    }

    private void tend(RaftServer.Division own) throws IOException {
        LogMachine machine = LogMachine.of(own);
        String damage = machine.damage();
        if (damage != null && !isIndispensable(own)) {
            setAside(damage);
            return;
        }
        if (damage != null) {
            warn(damage + ". This node gives up its log once the group can do without its vote");
            yieldLead(own);
        }
        Watermark watermark = machine.watermark();
        if (!watermark.equals(written)) {
            folder.write(watermark);
            written = watermark;
        }
    }

    /**
     * Whether the group would lose its majority if this node dropped its damaged log now. While a third member is
     * rejoining, the group has two voters, and would stay down for good if one left. The same caution applies during a
     * change of members.
     *
     * <p>Until it restarts, this node may safely go on voting: Ratis judges a candidate by the last entry of the log,
     * which it has in memory.
     */
    private static boolean isIndispensable(RaftServer.Division own) {
        RaftConfiguration members = own.getRaftConf();
        return own.getInfo().isAlive()
                && members.getPeer(own.getId()) != null
                && (members.getCurrentPeers().size() == 2
                        || members.getPreviousPeers().size() == 2
                        || members.getLogEntryIndex() > own.getRaftLog().getLastCommittedIndex());
    }

    /**
     * Gives the lead away, if this damaged node has it. It first waits until its own first entry has committed: before
     * that its log is longer than the other voter's, so it would only be elected again. Ratis refuses a hand-over while
     * a node is being added, and in that case this node just steps down.
     */
    private void yieldLead(RaftServer.Division own) {
        if (own.getInfo().isLeaderReady() && yielding.isDone()) {
            String heir = own.getRaftConf().getCurrentPeers().stream()
                    .map(member -> member.getId().toString())
                    .filter(name -> !name.equals(own.getId().toString()))
                    .findFirst()
                    .orElse(null);
            yielding = handOver.apply(heir)
                    .thenRun(() -> {})
                    .exceptionallyCompose(refusal -> handOver.apply(null).thenRun(() -> {}));
        }
    }

    private void setAside(String damage) {
        try {
            written = Watermark.NONE;
            division.setAside(damage);
        } catch (IOException | RuntimeException e) {
            failure = damage + ", and its log cannot be set aside: " + e;
        }
        onNews.run();
    }

    private void warn(String warning) {
        if (!warning.equals(lastWarning)) {
            LOG.warn("{}", warning);
            lastWarning = warning;
        }
    }
}
