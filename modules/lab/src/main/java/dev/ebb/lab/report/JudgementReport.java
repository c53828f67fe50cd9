package dev.ebb.lab.report;

import static dev.ebb.lab.report.HtmlReport.tag;

import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.Findings;
import dev.ebb.lab.history.History;
import dev.ebb.lab.judge.Anomaly;
import dev.ebb.lab.judge.Judgement;
import dev.ebb.lab.judge.Operation;
import dev.ebb.lab.text.JsonObject;
import dev.ebb.lab.text.TextTable;
import dev.ebb.lab.text.UserText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** The judgement of a history as text, as JSON and as a web page. All count every violation, and list only the first. */
public final class JudgementReport {
    private static final int LISTED_IN_TEXT = 5;
    private static final int LISTED_ON_PAGE = 25;
    private static final int LISTED_IN_JSON = 100;

    private JudgementReport() {}

    public static String text(Judgement judgement) {
        StringBuilder text = new StringBuilder();
        List<Anomaly> listed = firstOfEachKind(judgement, LISTED_IN_TEXT);
        for (Anomaly anomaly : listed) {
            text.append(headline(anomaly)).append('\n');
            anomaly.operations()
                    .forEach(each -> text.append("  ").append(each.describe()).append('\n'));
        }
        text.append(listed.isEmpty() ? "" : "\n");
        TextTable figures = TextTable.of(rows(judgement));
        text.append(figures).append('\n');
        notes(judgement, listed).forEach(note -> text.append(note).append('\n'));
        return text.append(judgement.verdict()).append('\n').toString();
    }

    /** The field names are part of Ebb's interface. */
    public static JsonObject json(Judgement judgement) {
        return addTo(new JsonObject(), judgement);
    }

    /** Adds the judgement's fields to an object that has others. */
    public static JsonObject addTo(JsonObject json, Judgement judgement) {
        json.number("violations", judgement.violationCount()).text("verdict", judgement.verdict());
        judgement.figures().forEach(json::number);
        return json.number("undecided_keys", judgement.undecidedKeys().size())
                .objects(
                        "violation_list",
                        firstOfEachKind(judgement, LISTED_IN_JSON).stream()
                                .map(JudgementReport::json)
                                .toList());
    }

    /** @param introduction paragraphs of plain text that go under the title */
    public static String html(Judgement judgement, String title, List<String> introduction) throws IOException {
        ReportPage page = new ReportPage().title(title);
        introduction.forEach(page::paragraph);
        page.verdict(VerdictStyle.of(!judgement.anomalies().isEmpty(), judgement.isSafe()), judgement.verdict());
        List<Anomaly> listed = firstOfEachKind(judgement, LISTED_ON_PAGE);
        notes(judgement, listed).forEach(page::paragraph);
        page.add(timeline(judgement)).table(rows(judgement));
        for (Anomaly anomaly : listed) {
            page.add(tag("h3", "", headline(anomaly)));
            anomaly.operations().forEach(each -> page.add(tag("p", "faint", each.describe())));
        }
        return page.toHtml(title);
    }

    private static JsonObject json(Anomaly anomaly) {
        List<Operation> operations = anomaly.operations();
        return new JsonObject()
                .text("kind", anomaly.kind().id())
                .text("what", anomaly.kind().what())
                .text("key", anomaly.operation().key())
                .texts(
                        "clients",
                        operations.stream().map(Operation::client).distinct().toList())
                .numbers("lines", operations.stream().map(Operation::line).toList())
                .number("start_ms", Operation.inMs(anomaly.operation().startUs()));
    }

    /** A thousand violations of one kind must not hide the only one of another. */
    private static List<Anomaly> firstOfEachKind(Judgement judgement, int most) {
        Map<Anomaly.Kind, Integer> counts = new EnumMap<>(Anomaly.Kind.class);
        List<Anomaly> listed = new ArrayList<>();
        for (Anomaly anomaly : judgement.anomalies()) {
            if (counts.merge(anomaly.kind(), 1, Integer::sum) <= most) {
                listed.add(anomaly);
            }
        }
        return listed;
    }

    private static String headline(Anomaly anomaly) {
        return "Key " + UserText.brief(anomaly.operation().key()) + ": "
                + anomaly.kind().what();
    }

    private static List<String> notes(Judgement judgement, List<Anomaly> listed) {
        List<String> notes = new ArrayList<>(judgement.caveats());
        if (listed.size() < judgement.anomalies().size()) {
            notes.add(
                    "Only " + listed.size() + " of the " + judgement.anomalies().size() + " violations are listed.");
        }
        return notes;
    }

    /** Figures that are 0 are left out, since most histories have only locks or only values. */
    private static List<List<String>> rows(Judgement judgement) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("violations", Objects.toString(judgement.violationCount(), "-")));
        judgement.figures().forEach((name, value) -> {
            if (value.longValue() != 0) {
                rows.add(List.of(name.replace('_', ' '), value.toString()));
            }
        });
        return rows;
    }

    private static String timeline(Judgement judgement) {
        Map<Integer, List<Anomaly>> byLine = judgement.anomalies().stream()
                .collect(Collectors.groupingBy(anomaly -> anomaly.operation().line()));
        List<Event> events = new ArrayList<>();
        Findings findings = new Findings();
        for (Operation operation : judgement.operations()) {
            Event event = eventOf(operation);
            events.add(event);
            for (Anomaly anomaly : byLine.getOrDefault(operation.line(), List.of())) {
                findings.violation(event, anomaly.kind().what());
            }
        }
        for (Judgement.Mark mark : judgement.marks()) {
            events.add(new Event(
                    mark.actor(),
                    mark.kind(),
                    mark.what(),
                    Event.NONE,
                    mark.startMs() * 1000,
                    mark.endMs() * 1000,
                    Event.Outcome.OK));
        }
        return events.isEmpty()
                ? ""
                : HtmlReport.LEGEND + Timeline.of(new History(events), findings, "Timeline", Event::subject);
    }

    /** The timeline takes from an event's value only a hold's token, and whether a read found the key. */
    private static Event eventOf(Operation operation) {
        long value = operation.isMissing() ? Event.NONE : 0;
        if (operation.token() != null && operation.token().bitLength() < Long.SIZE) {
            value = operation.token().longValue();
        }
        return new Event(
                operation.client(),
                operation.kind(),
                "line " + operation.line() + ", key " + operation.key(),
                value,
                operation.startUs(),
                operation.endUs(),
                operation.outcome());
    }
}
