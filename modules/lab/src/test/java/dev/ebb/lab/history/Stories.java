package dev.ebb.lab.history;

import java.util.List;

/** Histories written as lines of {@code actor kind subject value startMs endMs [outcome]}. */
final class Stories {
    private Stories() {}

    static History of(String lines) {
        return new History(lines.lines()
                .filter(line -> !line.isBlank())
                .map(line -> parse(line.strip().split(" +")))
                .toList());
    }

    /** Each violation as its actor, its value and its words. */
    static List<String> violations(Findings findings) {
        return findings.violations().stream()
                .map(each -> each.event().actor() + " " + each.event().value() + ": " + each.what())
                .toList();
    }

    private static Event parse(String[] words) {
        return new Event(
                words[0],
                Event.Kind.valueOf(words[1]),
                words[2],
                Long.parseLong(words[3]),
                1000 * Long.parseLong(words[4]),
                1000 * Long.parseLong(words[5]),
                words.length > 6 ? Event.Outcome.valueOf(words[6]) : Event.Outcome.OK);
    }
}
