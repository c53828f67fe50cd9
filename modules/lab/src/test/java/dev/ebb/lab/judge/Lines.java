package dev.ebb.lab.judge;

import java.util.List;
import java.util.stream.Collectors;

/** Histories of one key, written as {@code client op start end [field=json]...} with semicolons between the lines. */
final class Lines {
    private Lines() {}

    static Judgement judge(String story) throws BadLineException {
        Judge judge = new Judge();
        for (String line : story.split(";", -1)) {
            judge.add(json(line));
        }
        return judge.judge();
    }

    /** Each violation as its kind and its lines. */
    static String violations(Judgement judgement) {
        return judgement.anomalies().stream()
                .map(anomaly -> anomaly.kind().id()
                        + anomaly.operations().stream().map(Operation::line).toList())
                .collect(Collectors.joining(" "));
    }

    static String json(String line) {
        List<String> words = List.of(line.strip().split(" +"));
        String more = words.stream()
                .skip(4)
                .map(field -> ",\"" + field.replaceFirst("=", "\":"))
                .collect(Collectors.joining());
        return "{\"client\":\"%s\",\"op\":\"%s\",\"key\":\"k\",\"start_ms\":%s,\"end_ms\":%s%s}"
                .formatted(words.get(0), words.get(1), words.get(2), words.get(3), more);
    }
}
