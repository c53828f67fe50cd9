package dev.ebb.lab.shards;

import dev.ebb.client.Client;
import dev.ebb.client.Info;
import dev.ebb.client.NodeDialer;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/**
 * Calls to single nodes, and the patience that rides out an election.
 *
 * <p>A {@link ShardsException} is final. Any other {@link IOException} may pass: the node is down, or does not lead.
 */
final class NodeCalls {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(50);

    /** The errors that come from a change of leader, or from a group that has only just formed. */
    private static final Pattern PASSING = Pattern.compile(
            "^(?!ERR|NOPERM|NOAUTH)|lost the lead|only the leader|has not joined|has yet to find|is in no cluster");

    private final NodeDialer dialer;
    private final Duration patience;

    interface Attempt<T> {
        T make() throws IOException;
    }

    NodeCalls(NodeDialer dialer, Duration patience) {
        this.dialer = dialer;
        this.patience = patience;
    }

    Duration patience() {
        return patience;
    }

    Reply call(String address, String... command) throws IOException {
        Reply reply;
        try (Client client = dialer.connect(address)) {
            reply = client.ask(command);
        } catch (IOException e) {
            String reason = String.valueOf(e.getMessage());
            throw new IOException(reason.contains(address) ? reason : address + ": " + reason, e);
        }
        if (reply instanceof Reply.Failure) {
            String problem = address + " says: " + reply.text().replaceFirst("^ERR ", "");
            throw PASSING.matcher(reply.text()).find() ? new IOException(problem) : new ShardsException(problem);
        }
        return reply;
    }

    Info info(String address) throws IOException {
        return Info.parse(
                call(address, "INFO", "replication", "cluster", "keyspace").text());
    }

    /** Empty if the node's group is in no cluster. */
    Optional<ShardsStatus> status(String address) throws IOException {
        return ShardsStatus.of(call(address, "SHARDS", "STATUS"));
    }

    void checkClusterEnabled(String address) throws IOException {
        Info info = info(address);
        if (!info.has("consensus_term")) {
            throw new ShardsException(address + " is not a member of a consensus group of Ebb's. A shard's nodes need"
                    + " `consensus-peers` and `cluster-enabled yes`");
        }
        if (!info.says("cluster_enabled", "1")) {
            throw new ShardsException(
                    address + " runs without `cluster-enabled yes`, which every member of a shard needs");
        }
    }

    /** The first of these members that says that it leads. */
    String leaderAmong(List<String> members) throws IOException {
        List<String> reasons = new ArrayList<>();
        for (String member : members) {
            try {
                if (info(member).says("role", "master")) {
                    return member;
                }
                reasons.add(member + " does not lead");
            } catch (ShardsException e) {
                throw e;
            } catch (IOException e) {
                reasons.add(e.getMessage());
            }
        }
        throw new IOException("it has no leader (" + String.join("; ", reasons) + ")");
    }

    /**
     * Repeats an attempt until it succeeds, fails for good, or the patience is at an end.
     *
     * @param goal completes "could not"
     */
    <T> T persist(String goal, Attempt<T> attempt) throws IOException {
        long startNanos = System.nanoTime();
        while (true) {
            try {
                return attempt.make();
            } catch (ShardsException e) {
                throw e;
            } catch (IOException e) {
                if (isOutOfPatience(startNanos)) {
                    throw new ShardsException(
                            "could not " + goal + " within " + patience.toSeconds() + " s: " + e.getMessage());
                }
            }
            pause();
        }
    }

    boolean isOutOfPatience(long sinceNanos) {
        return System.nanoTime() - sinceNanos > patience.toNanos();
    }

    static void pause() throws InterruptedIOException {
        LockSupport.parkNanos(RETRY_PAUSE.toNanos());
        if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("interrupted");
        }
    }
}
