package dev.ebb.lab.judge;

import dev.ebb.lab.history.Conclusion;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.LockRules;
import dev.ebb.lab.text.UserText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the judge makes of a history. Each key is judged apart from the others.
 *
 * @param anomalies the violations, earliest first
 * @param undecidedKeys the keys on which the search for a linearization reached its bound
 * @param figures by their JSON names
 * @param doubts what went wrong in the run that made the history, and could hide a violation
 * @param limit what to say where "safe" would claim too much, or null
 */
public record Judgement(
        List<Operation> operations,
        List<Mark> marks,
        List<Anomaly> anomalies,
        List<String> undecidedKeys,
        Map<String, Number> figures,
        List<String> doubts,
        @Nullable String limit) {
    private static final String UNREAD_KEYS = "unread_keys";

    /** A fault or a repair, which is drawn but not judged. */
    public record Mark(String actor, Event.Kind kind, String what, long startMs, long endMs) {}

    static Judgement of(List<Operation> operations) {
        Map<String, List<Operation>> byKey = operations.stream()
                .collect(Collectors.groupingBy(Operation::key, LinkedHashMap::new, Collectors.toList()));
        List<Anomaly> anomalies = new ArrayList<>();
        List<String> undecidedKeys = new ArrayList<>();
        ReadChecks readChecks = new ReadChecks();
        int unreadKeys = 0;
        for (Map.Entry<String, List<Operation>> key : byKey.entrySet()) {
            anomalies.addAll(lockAnomalies(key.getValue()));
            KeyHistory history = KeyHistory.of(key.getValue());
            if (!readChecks.judge(history, anomalies)) {
                undecidedKeys.add(key.getKey());
            }
            unreadKeys += history.endsUnread() ? 1 : 0;
        }
        anomalies.sort(Comparator.comparingLong(anomaly -> anomaly.operation().startUs()));
        return new Judgement(
                operations,
                List.of(),
                anomalies,
                undecidedKeys,
                figures(operations, anomalies, byKey.size(), unreadKeys),
                List.of(),
                null);
    }

    /** The same, with what a drill knows of its run: the faults, and any reasons to give no verdict. */
    public Judgement ofRun(List<Mark> runMarks, List<String> runDoubts) {
        return new Judgement(operations, runMarks, anomalies, undecidedKeys, figures, runDoubts, limit);
    }

    /** @param words what to say in place of "safe" */
    public Judgement limitedTo(String words) {
        return new Judgement(operations, marks, anomalies, undecidedKeys, figures, doubts, words);
    }

    public Conclusion conclusion() {
        return Conclusion.of(
                !anomalies.isEmpty(),
                !doubts.isEmpty()
                        || !undecidedKeys.isEmpty()
                        || operations.stream().noneMatch(Operation::isOk));
    }

    /** Null if there is no verdict. */
    public @Nullable Integer violationCount() {
        return conclusion() == Conclusion.NO_VERDICT ? null : anomalies.size();
    }

    public boolean isSafe() {
        return conclusion() == Conclusion.NO_VIOLATION && couldShowViolation() && limit == null;
    }

    /** In plain words. */
    public String verdict() {
        if (!anomalies.isEmpty()) {
            return anomalies.stream()
                    .map(anomaly -> anomaly.kind().what())
                    .distinct()
                    .collect(Collectors.joining("; ", "VIOLATED: ", ""));
        }
        if (!doubts.isEmpty()) {
            return "NO VERDICT: " + String.join("; ", doubts);
        }
        if (!undecidedKeys.isEmpty()) {
            return "NO VERDICT: the search for an order of the operations reached its bound on the key "
                    + UserText.brief(undecidedKeys.get(0));
        }
        if (conclusion() == Conclusion.NO_VERDICT) {
            return "NO VERDICT: " + (operations.isEmpty() ? "the history is empty" : "no operation succeeded");
        }
        return couldShowViolation()
                ? Objects.requireNonNullElse(limit, "safe")
                : "unchecked: nothing was read, so a loss could not show";
    }

    /** What the verdict does not cover, in sentences. */
    public List<String> caveats() {
        List<String> caveats = new ArrayList<>();
        int unread = figures.getOrDefault(UNREAD_KEYS, 0).intValue();
        if (unread > 0) {
            caveats.add("Keys that were not read after their last write: " + unread
                    + ". The loss of such a write would not show.");
        }
        if (!undecidedKeys.isEmpty()) {
            caveats.add("Keys on which the search reached its bound: " + undecidedKeys.size()
                    + ". Give each write a value of its own, or use fewer clients for each key.");
        }
        if (!doubts.isEmpty() && !anomalies.isEmpty()) {
            caveats.add("The run did not go as planned: " + String.join("; ", doubts) + ".");
        }
        return caveats;
    }

    /** Writes alone cannot contradict one another. That takes a read or a hold. */
    private boolean couldShowViolation() {
        return operations.stream().anyMatch(each -> each.isOk() && each.kind() != Event.Kind.WRITE);
    }

    private static List<Anomaly> lockAnomalies(List<Operation> ofOneKey) {
        List<LockRules.Hold<Operation>> holds = new ArrayList<>();
        for (Operation hold : ofOneKey) {
            if (hold.kind() == Event.Kind.HOLD && hold.isOk()) {
                holds.add(new LockRules.Hold<>(hold, hold.client(), hold.startUs(), hold.endUs(), hold.token()));
            }
        }
        if (holds.size() < 2) {
            return List.of();
        }
        return LockRules.breaches(holds).stream()
                .map(breach -> new Anomaly(kindOf(breach.rule()), breach.hold(), List.of(breach.earlier())))
                .toList();
    }

    private static Anomaly.Kind kindOf(LockRules.Rule rule) {
        return switch (rule) {
            case NO_OVERLAP -> Anomaly.Kind.OVERLAP;
            case NO_REPEATED_TOKEN -> Anomaly.Kind.REPEATED_TOKEN;
            case NO_FALLEN_TOKEN -> Anomaly.Kind.FALLEN_TOKEN;
        };
    }

    private static Map<String, Number> figures(
            List<Operation> operations, List<Anomaly> anomalies, int keys, int unreadKeys) {
        Map<String, Number> figures = new LinkedHashMap<>();
        figures.put("operations", operations.size());
        figures.put(
                "clients", operations.stream().map(Operation::client).distinct().count());
        figures.put("keys", keys);
        figures.put("holds", count(operations, Event.Kind.HOLD, Event.Outcome.OK));
        figures.put("reads", count(operations, Event.Kind.READ, Event.Outcome.OK));
        figures.put("acknowledged", count(operations, Event.Kind.WRITE, Event.Outcome.OK));
        figures.put("unknown", count(operations, Event.Kind.WRITE, Event.Outcome.UNKNOWN));
        figures.put("refused", count(operations, Event.Kind.WRITE, Event.Outcome.REFUSED));
        figures.put(UNREAD_KEYS, unreadKeys);
        for (Anomaly.Kind kind : Anomaly.Kind.values()) {
            figures.put(
                    kind.figure(),
                    anomalies.stream().filter(each -> each.kind() == kind).count());
        }
        return figures;
    }

    private static long count(List<Operation> operations, Event.Kind kind, Event.Outcome outcome) {
        return operations.stream()
                .filter(each -> each.kind() == kind && each.outcome() == outcome)
                .count();
    }
}
