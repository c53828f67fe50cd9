package dev.ebb.tools.migrate;

import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Set;

/** What the checks have found. A finding that several shards share is kept once. */
final class CheckResults {
    private final Set<String> problems = new LinkedHashSet<>();
    private final Set<String> warnings = new LinkedHashSet<>();

    /** Something that stops the migration. */
    void problem(String text) {
        problems.add(text);
    }

    void warn(String text) {
        warnings.add(text);
    }

    /** @throws IOException if there is a problem */
    void report(MigrationMonitor monitor) throws IOException {
        warnings.forEach(monitor::warn);
        problems.forEach(problem -> monitor.say("Problem: " + problem));
        if (!problems.isEmpty()) {
            throw new IOException(
                    problems.size() == 1 ? "1 problem stops the move" : problems.size() + " problems stop the move");
        }
    }
}
