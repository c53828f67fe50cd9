package dev.ebb.lab.schedule;

import dev.ebb.lab.cluster.Cluster;
import dev.ebb.lab.cluster.ClusterPlan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a schedule, and refuses every step that is sure to fail on this cluster, before anything has started. */
public final class ScheduleParser {
    private static final Pattern NUMBERED = Pattern.compile("(?:(node|sentinel|client)-)?(\\d{1,4})");
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private final ClusterPlan cluster;
    private final int clients;

    /** It grows with each add-shard, so that later steps may name the new nodes. */
    private int groups;

    private record NumberedStep(int line, ScheduleStep step) {}

    private ScheduleParser(ClusterPlan cluster, int clients) {
        this.cluster = cluster;
        this.clients = clients;
        this.groups = Math.max(1, cluster.shards());
    }

    public static Schedule parse(String text, ClusterPlan cluster, int clients) throws ScheduleException {
        List<String> lines =
                text.substring(text.startsWith(BYTE_ORDER_MARK) ? 1 : 0).lines().toList();
        List<NumberedStep> written = new ArrayList<>();
        for (int line = 1; line <= lines.size(); line++) {
            String content = lines.get(line - 1).replaceFirst("(?s)#.*", "").strip();
            try {
                if (!content.isEmpty()) {
                    written.add(new NumberedStep(line, read(content)));
                }
            } catch (IllegalArgumentException e) {
                throw new ScheduleException(line, e);
            }
        }
        written.sort(Comparator.comparing(each -> each.step().time()));
        var parser = new ScheduleParser(cluster, clients);
        List<ScheduleStep> steps = new ArrayList<>();
        for (NumberedStep each : written) {
            try {
                steps.add(parser.fit(each.step()));
            } catch (IllegalArgumentException e) {
                throw new ScheduleException(each.line(), e);
            }
        }
        return new Schedule(List.copyOf(steps));
    }

    private static ScheduleStep read(String line) {
        // Words are quoted in errors, where a control character could act on the terminal.
        List<String> words = List.of(
                line.toLowerCase(Locale.ROOT).replaceAll("[\\p{Cc}&&\\S]", "?").split("\\s+"));
        Duration time = TimeSpans.parse(words.get(0));
        Verb verb = verb(words.size() > 1 ? words.get(1) : "");
        List<String> targets = words.subList(2, words.size());
        if (verb == Verb.DELAY) {
            Duration delay = delay(targets.isEmpty() ? "" : targets.get(0));
            return new ScheduleStep(time, verb, delay, targets.subList(1, targets.size()));
        }
        if (verb == Verb.HEAL || verb == Verb.ADD_SHARD) {
            require(targets.isEmpty(), verb.word() + " takes no target");
        } else {
            require(!targets.isEmpty(), verb.word() + " needs a target, such as primary, replica or node-2");
            require(verb != Verb.PROMOTE || targets.size() == 1, "promote takes one target");
        }
        return new ScheduleStep(time, verb, Duration.ZERO, targets);
    }

    private static Verb verb(String word) {
        return Stream.of(Verb.values())
                .filter(verb -> verb.word().equals(word))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("expected one of "
                        + Stream.of(Verb.values()).map(Verb::word).collect(Collectors.joining(", "))
                        + " after the time, not '" + word + "'"));
    }

    /** A bare number is milliseconds, as in "ebb cluster delay". */
    private static Duration delay(String word) {
        require(word.matches("\\d.*"), "delay needs a number of milliseconds first, as in 'delay 200 primary'");
        Duration delay = TimeSpans.parse(word.matches("\\d+") ? word + "ms" : word);
        require(delay.compareTo(Cluster.MAX_DELAY) <= 0, "a delay is at most " + Cluster.MAX_DELAY.toMillis() + " ms");
        return delay;
    }

    /** Checks a step against the cluster, and spells out its targets. */
    private ScheduleStep fit(ScheduleStep step) {
        if (step.verb() == Verb.ADD_SHARD) {
            require(cluster.shards() > 0, "add-shard needs --shards");
            require(cluster.programs().isEbb(), "add-shard works only on Ebb, not on Redis Cluster");
            groups++;
            require(
                    nodes() <= ClusterPlan.MAX_SHARDED_NODES,
                    "a cluster has at most " + ClusterPlan.MAX_SHARDED_NODES + " nodes");
        }
        List<String> targets =
                step.targets().stream().map(word -> target(word, step.verb())).toList();
        if (step.verb() == Verb.PARTITION
                && cluster.programs().sentinels() == 0
                && targets.stream().noneMatch(ScheduleStep::isClient)) {
            require(
                    targets.stream().distinct().count() < nodes(),
                    "that leaves nothing on the other side of the partition");
        }
        return new ScheduleStep(step.time(), step.verb(), step.delay(), targets);
    }

    private String target(String word, Verb verb) {
        Optional<RoleWord> role = RoleWord.parse(word);
        if (role.isPresent()) {
            require(role.get().shard() < groups, "there is no " + word + ": the last shard is shard-" + (groups - 1));
            require(
                    role.get().role() != RoleWord.NodeRole.REPLICA || cluster.replicas() > 0,
                    "there is no replica with --replicas 0");
            return word;
        }
        boolean actsOnProcesses = verb != Verb.PROMOTE && !verb.affectsLinks();
        if (word.equals("proxy") && actsOnProcesses) {
            return word;
        }
        Matcher parts = NUMBERED.matcher(word);
        require(
                parts.matches(),
                "expected a target such as primary, replica, old-primary, node-2 or client-1, not '" + word + "'");
        String kind = parts.group(1) == null ? "node" : parts.group(1);
        int number = Integer.parseInt(parts.group(2));
        int count = switch (kind) {
            case "client" -> clients;
            case "sentinel" -> cluster.programs().sentinels();
            default -> nodes();
        };
        String name = kind + "-" + number;
        require(count > 0, "there is no " + name + " without --sentinel");
        require(number >= 1 && number <= count, "there is no " + name + ": the " + kind + "s count from 1 to " + count);
        require(verb != Verb.PROMOTE || kind.equals("node"), "only a node can be promoted, not " + name);
        require(actsOnProcesses || !kind.equals("sentinel"), verb.word() + " takes nodes and clients, not " + name);
        return name;
    }

    private int nodes() {
        return groups * (1 + cluster.replicas());
    }

    private static void require(boolean condition, String reason) {
        if (!condition) {
            throw new IllegalArgumentException(reason);
        }
    }
}
