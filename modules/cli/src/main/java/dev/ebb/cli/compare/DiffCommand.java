package dev.ebb.cli.compare;

import dev.ebb.base.bytes.Glob;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.cli.files.ProgressLines;
import dev.ebb.cli.files.SourceOptions;
import dev.ebb.cli.options.Ranges;
import dev.ebb.cli.options.TemporaryFolderOption;
import dev.ebb.lab.text.JsonObject;
import dev.ebb.tools.diff.DataComparison;
import dev.ebb.tools.diff.Differences;
import dev.ebb.tools.diff.Mismatch;
import dev.ebb.tools.sources.DataSet;
import dev.ebb.tools.sources.StopPoint;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "diff",
        description = "Name the keys that differ between two files, folders or servers."
                + " Exits with 0 if none do, 1 if some do, and 2 after an error.",
        exitCodeOnExecutionException = DiffCommand.EXIT_TROUBLE,
        footer = {
            "  ebb diff redis://10.0.0.1 redis://10.0.0.2",
            "  ebb diff dump.rdb redis://127.0.0.1:6379 --keys 'cart:*' --json"
        })
public final class DiffCommand implements Callable<Integer> {
    static final int EXIT_TROUBLE = 2;
    private static final int EXIT_DIFFERENT = 1;

    @Parameters(
            index = "0",
            paramLabel = "A",
            description = "An RDB file, an AOF, a server's folder, or a redis:// URL.")
    String a = "";

    @Parameters(index = "1", paramLabel = "B", description = "Another of those.")
    String b = "";

    @Option(names = "--keys", paramLabel = "PATTERN", description = "Compare only the keys that match, as for SCAN.")
    String pattern = "*";

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "Name at most so many keys; all are counted (default: 1000).")
    int limit = 1000;

    @Option(names = "--json", description = "Print one JSON object.")
    boolean wantsJson;

    @Mixin
    TemporaryFolderOption temporaryFolder = new TemporaryFolderOption();

    @Mixin
    SourceOptions sources = new SourceOptions();

    @Spec
    CommandSpec command = CommandSpec.create();

    @Override
    public Integer call() throws IOException {
        new Ranges(command).check("--limit", limit, 0, Integer.MAX_VALUE);
        DataSet sideA = sources.dataSet(a, StopPoint.END);
        DataSet sideB = sources.dataSet(b, StopPoint.END);
        var options = new DataComparison.Options(
                Glob.of(Slice.of(pattern))::matches, Set.of(), limit, temporaryFolder.path());
        Differences differences;
        try {
            differences = DataComparison.of(sideA, sideB, options, new ProgressLines());
        } catch (OutOfMemoryError e) {
            // The JVM would exit with 1, which here means that the comparison has succeeded.
            throw new IOException("there is not enough memory for the comparison: " + e.getMessage(), e);
        }
        System.out.print(wantsJson ? json(sideA, sideB, differences) + "\n" : text(differences));
        return differences.count() == 0 ? ExitCode.OK : EXIT_DIFFERENT;
    }

    private static String text(Differences differences) {
        StringBuilder text = new StringBuilder();
        differences.lines().forEach(line -> text.append(line).append('\n'));
        return text.append(String.format(
                        Locale.ROOT,
                        "%s. A has %,d and B has %,d%s.\n",
                        differences.summary(),
                        differences.keysInA(),
                        differences.keysInB(),
                        differences.expiredKeys() == 0
                                ? ""
                                : String.format(Locale.ROOT, ", not counting %,d expired", differences.expiredKeys())))
                .toString();
    }

    /** Scripts rely on these names: add fields, but rename and remove none. */
    private static JsonObject json(DataSet a, DataSet b, Differences differences) {
        JsonObject counts = new JsonObject();
        for (Mismatch mismatch : Mismatch.values()) {
            counts.number(Syntaxes.spell(mismatch), differences.count(mismatch));
        }
        List<JsonObject> keys = differences.named().entrySet().stream()
                .map(named -> new JsonObject()
                        .text("key", Words.quoteIfNeeded(named.getKey().key()))
                        .number("database", named.getKey().database())
                        .texts(
                                "reasons",
                                named.getValue().stream().map(Syntaxes::spell).toList()))
                .toList();
        return new JsonObject()
                .flag("equal", differences.count() == 0)
                .text("a", a.name())
                .text("b", b.name())
                .number("keys_in_a", differences.keysInA())
                .number("keys_in_b", differences.keysInB())
                .number("keys_past_deadline", differences.expiredKeys())
                .number("differing_keys", differences.count())
                .object("keys_by_reason", counts)
                .objects("differences", keys);
    }
}
