package dev.ebb.cli.drill;

import dev.ebb.cli.cluster.Launcher;
import dev.ebb.lab.drill.Drill;
import dev.ebb.lab.drill.DrillResult;
import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.drill.Variant;
import dev.ebb.lab.drills.Drills;
import dev.ebb.lab.report.HtmlReport;
import dev.ebb.lab.report.JsonReport;
import dev.ebb.lab.report.TextReport;
import dev.ebb.lab.text.TextTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "drill",
        subcommands = CustomDrillCommand.class,
        description = "Run an experiment that shows a hazard and its remedies. With no name, list the drills.",
        footer = {
            "  ebb drill",
            "  ebb drill lock-failover --report locks.html",
            "  ebb drill write-loss --delay 200 --json",
            "  ebb drill write-loss --against redis://10.0.0.1,redis://10.0.0.2 --duration 2m",
            "  ebb drill all --server-command redis-server",
            "  ebb drill recovery --from /var/lib/redis"
        })
public final class DrillCommand implements Callable<Integer> {
    private static final String ALL = "all";

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Parameters(arity = "0..1", paramLabel = "NAME", description = "The name of a drill, or all to run every drill.")
    @Nullable
    String name;

    @Mixin
    SettingsOptions options = new SettingsOptions();

    @Option(names = "--variant", paramLabel = "NAME", split = ",", description = "Run only these variants.")
    List<String> variants = List.of();

    @Option(names = "--json", description = "Print one JSON object for each drill, on a line.")
    boolean wantsJson;

    @Option(names = "--report", paramLabel = "FILE", description = "Write a web page with timelines and charts.")
    @Nullable
    Path report;

    @Mixin
    AgainstOptions against = new AgainstOptions();

    @Override
    public Integer call() throws IOException {
        if (against.deployment.areGiven()) {
            return new DrillAgainst(this).run();
        }
        OptionRefusals.refuseWithoutAgainst(spec, DeploymentOptions.NAMES);
        OptionRefusals.refuseWithoutAgainst(spec, AgainstOptions.NAMES);
        if (name == null) {
            TextTable list = new TextTable();
            Drills.all().forEach(drill -> list.row(drill.name(), drill.summary()));
            System.out.println(list + "\nRun one with: " + Launcher.commandLine(List.of("drill", "NAME")));
            System.out.println(
                    "Try your own program with: " + Launcher.commandLine(List.of("drill", "custom", "--help")));
            return ExitCode.OK;
        }
        DrillSettings settings = options.settings(spec);
        List<Drill> drills = chosenDrills(settings);
        List<DrillResult> results = new ArrayList<>();
        // Writing the empty report first shows a bad path before any drill has run.
        writeReport(results);
        for (Drill drill : drills) {
            DrillResult result = DrillResult.run(drill, settings, this::isWanted, System.err::println);
            System.out.println(wantsJson ? JsonReport.of(result) : TextReport.of(result));
            results.add(result);
            writeReport(results);
        }
        return results.stream().allMatch(DrillResult::isAsExpected) ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private List<Drill> chosenDrills(DrillSettings settings) {
        List<Drill> named = Drills.all().stream()
                .filter(drill -> ALL.equals(name) || drill.name().equals(name))
                .toList();
        if (named.isEmpty()) {
            throw usageError("there is no drill '" + name + "'. Choose from: "
                    + String.join(", ", Drills.all().stream().map(Drill::name).toList()) + ", all");
        }
        if (settings.from().isPresent() && !"recovery".equals(name)) {
            throw usageError("--from is for the drill recovery");
        }
        List<String> known = named.stream()
                .flatMap(drill -> drill.variants(settings).stream())
                .map(Variant::name)
                .toList();
        for (String variant : variants) {
            if (!known.contains(variant)) {
                throw usageError("there is no variant '" + variant + "'. Choose from: " + String.join(", ", known));
            }
        }
        return named.stream()
                .filter(drill ->
                        drill.variants(settings).stream().map(Variant::name).anyMatch(this::isWanted))
                .toList();
    }

    private boolean isWanted(String variant) {
        return variants.isEmpty() || variants.contains(variant);
    }

    private void writeReport(List<DrillResult> results) throws IOException {
        if (report != null) {
            Files.writeString(report, HtmlReport.of(results));
        }
    }

    ParameterException usageError(String message) {
        return new ParameterException(spec.commandLine(), message);
    }
}
