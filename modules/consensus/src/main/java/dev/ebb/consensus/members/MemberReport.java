package dev.ebb.consensus.members;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.consensus.raft.FollowerProgress;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a member tells the others about itself. It travels as lines of words. A later release may add lines, and words
 * at the end of a line, which this one skips.
 *
 * @param level the newest format of log entry that it can apply
 * @param serves whether it serves clients as the leader
 * @param followers what its Raft sees of the others, if it leads
 */
public record MemberReport(
        String name,
        int level,
        Fitness fitness,
        long term,
        boolean serves,
        long committedIndex,
        long appliedIndex,
        int databases,
        boolean hasDamagedFolder,
        List<FollowerProgress> followers) {
    private static final String FOLLOWER = "follower";

    static MemberReport decode(byte[] bytes) {
        List<List<String>> lines = new String(bytes, UTF_8)
                .lines()
                .map(line -> List.of(line.split(" ")))
                .toList();
        Iterator<String> own = lines.get(0).iterator();
        return new MemberReport(
                own.next(),
                Integer.parseInt(own.next()),
                Fitness.valueOf(own.next()),
                Long.parseLong(own.next()),
                Boolean.parseBoolean(own.next()),
                Long.parseLong(own.next()),
                Long.parseLong(own.next()),
                Integer.parseInt(own.next()),
                Boolean.parseBoolean(own.next()),
                lines.stream()
                        .filter(words -> words.get(0).equals(FOLLOWER))
                        .map(words -> new FollowerProgress(
                                words.get(1), Long.parseLong(words.get(2)), Long.parseLong(words.get(3))))
                        .toList());
    }

    /** Whether its Raft leads. It may not serve yet. */
    public boolean isElected() {
        return !followers.isEmpty();
    }

    byte[] encode() {
        List<String> lines = new ArrayList<>();
        lines.add(line(name, level, fitness, term, serves, committedIndex, appliedIndex, databases, hasDamagedFolder));
        followers.forEach(peer -> lines.add(line(FOLLOWER, peer.name(), peer.silentMs(), peer.matchIndex())));
        return String.join("\n", lines).getBytes(UTF_8);
    }

    private static String line(Object... words) {
        return String.join(" ", Stream.of(words).map(String::valueOf).toList());
    }
}
