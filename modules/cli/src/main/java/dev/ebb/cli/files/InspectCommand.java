package dev.ebb.cli.files;

import dev.ebb.tools.inspect.Inspection;
import dev.ebb.tools.sources.Source;
import dev.ebb.tools.sources.Sources;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "inspect",
        description = "Verify an RDB file, an AOF or a member's folder, and sum it up.",
        footer = {"  ebb inspect dump.rdb", "  ebb inspect /var/lib/ebb --json"})
public final class InspectCommand implements Callable<Integer> {
    private static final int EXIT_TORN = 3;

    @Parameters(
            paramLabel = "FILE|FOLDER",
            description = "An RDB file, an AOF or its folder, a consensus folder, or a server's dir.")
    Path path = Path.of("");

    @Option(names = "--json", description = "Print one JSON object.")
    boolean wantsJson;

    @Override
    public Integer call() throws IOException {
        List<Inspection> inspections = new ArrayList<>();
        for (Source source : Sources.at(path)) {
            inspections.add(Inspection.of(source));
        }
        Inspection.Status worst =
                Collections.max(inspections.stream().map(Inspection::status).toList());
        System.out.print(wantsJson ? InspectionJson.of(worst, inspections) : InspectionText.of(inspections));
        return switch (worst) {
            case OK -> ExitCode.OK;
            case TORN -> EXIT_TORN;
            case UNSUPPORTED, DAMAGED -> ExitCode.SOFTWARE;
        };
    }
}
