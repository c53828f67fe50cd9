package dev.ebb.lab.judge;

import static java.util.Objects.requireNonNull;

import java.util.List;

/**
 * Judges the reads of a history's keys, with the cheapest test that can decide. {@link ReadSources} goes first. The
 * reads that pass it go to the test for unique values if that applies, and otherwise to a search.
 *
 * <p>The search is first narrow, and takes time in proportion to the key's history. Only if that leaves a doubt is it
 * repeated more widely, on a budget that all keys share. If that fails too, the last few reads before the point
 * where it got stuck are searched alone, since a violation is usually a local matter.
 *
 * <p>Work is counted, not timed, so a verdict is repeatable.
 */
final class ReadChecks {
    private static final int NARROW_ORDERS = 32;
    private static final long NARROW_WORK_PER_OPERATION = 4000;
    private static final int WIDE_ORDERS = 4096;
    private static final int LONGEST_EXCERPT = 128;
    private static final long WIDE_WORK = 1_000_000_000;

    private long wideWorkLeft = WIDE_WORK;

    /** Adds the key's violations, and returns whether it could decide. */
    boolean judge(KeyHistory history, List<Anomaly> anomalies) {
        if (history.reads().isEmpty()) {
            return true;
        }
        ReadSources sources = new ReadSources(history);
        KeyHistory rest = history.withReads(sources.explainableReads());
        OrderSearch.Result result =
                rest.hasUniqueValues() ? new OrderSearch.Result(UniqueValues.staleReads(rest), null, 0) : search(rest);
        result.badReads().forEach(sources::blame);
        anomalies.addAll(sources.anomalies());
        return result.isDecided();
    }

    private OrderSearch.Result search(KeyHistory history) {
        int operations = history.writes().size() + history.reads().size();
        OrderSearch.Result narrow = OrderSearch.run(history, NARROW_ORDERS, NARROW_WORK_PER_OPERATION * operations);
        if (narrow.isDecided() || wideWorkLeft <= 0) {
            return narrow;
        }
        OrderSearch.Result wide = searchWidely(history, wideWorkLeft / 2);
        if (wide.isDecided()) {
            return wide;
        }
        List<Operation> badReads =
                wide.badReads().size() > narrow.badReads().size() ? wide.badReads() : narrow.badReads();
        for (int reads = 2; reads <= LONGEST_EXCERPT && badReads.isEmpty(); reads *= 4) {
            badReads = searchWidely(
                            history.excerpt(requireNonNull(narrow.stuckAt()).endUs(), reads), wideWorkLeft / 8)
                    .badReads();
        }
        return new OrderSearch.Result(badReads, narrow.stuckAt(), wide.work());
    }

    private OrderSearch.Result searchWidely(KeyHistory history, long mostWork) {
        OrderSearch.Result result = OrderSearch.run(history, WIDE_ORDERS, mostWork);
        wideWorkLeft -= result.work();
        return result;
    }
}
