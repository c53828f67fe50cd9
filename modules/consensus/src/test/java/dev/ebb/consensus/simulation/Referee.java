package dev.ebb.consensus.simulation;

import static java.util.Objects.requireNonNullElse;

import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.log.Mark;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.server.simulation.Data;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Sees all nodes at once, and checks what no one of them could. */
public final class Referee {
    /** A place in the log. Only one leader makes a term's entries, so it names one state, whether that commits or not. */
    private record Place(long term, long sequence) {}

    private record Seen(GroupMachine by, Data data) {}

    private final List<ModelLog.Entry> committed = new ArrayList<>();
    private final NavigableMap<Long, Long> commitIndexByTerm = new TreeMap<>();
    private final Map<Long, PeerAddress> leaderByTerm = new HashMap<>();
    private final Map<Place, Seen> byPlace = new HashMap<>();

    private final Set<Integer> committedFormats = new HashSet<>();
    private Voters committedVoters = Voters.NONE;
    private Consumer<LogEntry> onCommit = entry -> {};
    private boolean isFounded;

    /** How far the leaders up to each term have committed by now. */
    NavigableMap<Long, Long> commitIndexByTerm() {
        return new TreeMap<>(commitIndexByTerm);
    }

    void onCommit(Consumer<LogEntry> listener) {
        onCommit = listener;
    }

    void noteFounding(PeerAddress founder) {
        check(!isFounded, () -> "founding: " + founder + " founds a second group");
        isFounded = true;
    }

    /** An empty log must not count towards any majority. */
    void noteJoining(PeerAddress joiner) {
        check(
                !committedVoters.all().contains(joiner),
                () -> "joining: " + joiner + " opens an empty log while it is a voter");
    }

    /** Raft ensures this by itself, as long as no node votes that has lost its log. */
    void noteElected(PeerAddress leader, ModelLog log) {
        PeerAddress earlier = leaderByTerm.putIfAbsent(log.term(), leader);
        check(earlier == null, () -> "raft: " + leader + " and " + earlier + " both lead in term " + log.term());
        Map.Entry<Long, Long> before = commitIndexByTerm.lowerEntry(log.term());
        if (before != null) {
            long index = before.getValue();
            check(
                    log.holds(index, committed.get((int) index).term()),
                    () -> "raft: " + leader + " is elected without entry " + index + ", which has committed");
        }
    }

    void noteCommitted(PeerAddress node, long index, ModelLog.Entry entry, long term) {
        if (index == committed.size()) {
            committed.add(entry);
            ByteBuffer bytes = entry.bytes();
            if (bytes != null) {
                committedFormats.add((int) bytes.get(bytes.position()));
                onCommit.accept(decode(bytes));
            }
            committedVoters = requireNonNullElse(entry.voters(), committedVoters);
            commitIndexByTerm.put(term, index);
        }
        check(committed.get((int) index) == entry, () -> "raft: " + node + " commits another entry " + index);
    }

    boolean hasCommittedFormat(int format) {
        return committedFormats.contains(format);
    }

    void checkCommitted(PeerAddress publisher, Mark mark) {
        check(
                mark.index() < committed.size()
                        && committed.get((int) mark.index()).term() == mark.term(),
                () -> "checkpoint: " + publisher + " publishes one at " + mark + ", which has not committed");
    }

    /** Whoever stands at a place, at whatever time, holds the same data. Returns whether another has stood there. */
    boolean compare(GroupMachine machine, long term, long sequence, Data data) {
        Place place = new Place(term, sequence);
        Seen first = byPlace.putIfAbsent(place, new Seen(machine, data));
        check(
                first == null || first.data().equals(data),
                () -> "data: " + machine + " at " + place + " differs from " + first.by() + " there in "
                        + data.contrast(first.data()));
        return first != null && first.by() != machine;
    }

    private static LogEntry decode(ByteBuffer bytes) {
        try {
            return LogEntry.decode(bytes.duplicate());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void check(boolean holds, Supplier<String> failure) {
        if (!holds) {
            throw new AssertionError(failure.get());
        }
    }
}
