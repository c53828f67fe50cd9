package dev.ebb.cli.drill;

import dev.ebb.cli.judge.VerdictExit;
import dev.ebb.lab.drills.LiveDrills;
import dev.ebb.lab.live.LiveDrill;
import dev.ebb.lab.live.LiveResult;
import dev.ebb.lab.live.LiveRun;
import dev.ebb.lab.live.LiveSettings;
import dev.ebb.lab.live.LiveVariant;
import dev.ebb.lab.report.HtmlReport;
import dev.ebb.lab.report.LiveReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;

/** What {@code ebb drill NAME} does when it is given {@code --against}. */
final class DrillAgainst {
    /** The options that shape the servers and the faults of a drill's own. */
    private static final List<String> FOR_OWN_SERVERS =
            List.of("--delay", "--size", "--failures", "--server-command", "--from");

    private final DrillCommand command;

    DrillAgainst(DrillCommand command) {
        this.command = command;
    }

    int run() {
        OptionRefusals.refuseWithAgainst(command.spec, FOR_OWN_SERVERS);
        LiveDrill drill = chosenDrill();
        List<LiveVariant> variants = command.variants.stream()
                .distinct()
                .map(name -> variantOf(drill, name))
                .toList();
        return GracefulInterrupt.during(
                isInterrupted -> VerdictExit.statusOf(() -> run(drill, variants, isInterrupted)));
    }

    private int run(LiveDrill drill, List<LiveVariant> variants, BooleanSupplier isInterrupted) throws IOException {
        LiveSettings settings = command.against.settings(command.spec, command.options.settings(command.spec));
        Path report = command.report;
        if (report != null) {
            // A bad path has to show before the operator has caused a failover for nothing.
            Files.writeString(report, HtmlReport.of(List.of()));
        }
        LiveResult result = LiveRun.run(drill, variants, settings, System.err::println, isInterrupted);
        System.out.println(command.wantsJson ? LiveReport.json(result) : LiveReport.text(result));
        if (report != null) {
            Files.writeString(report, LiveReport.html(result));
        }
        return result.conclusion().exitStatus();
    }

    private LiveDrill chosenDrill() {
        String name = Objects.toString(command.name, "");
        String choices =
                String.join(", ", LiveDrills.all().stream().map(LiveDrill::name).toList());
        return LiveDrills.all().stream()
                .filter(drill -> drill.name().equals(name))
                .findFirst()
                .orElseThrow(() -> command.usageError(LiveDrills.obstacleTo(name)
                                .map(obstacle -> name + " cannot run against a deployment: " + obstacle + ". ")
                                .orElse("")
                        + "--against has to follow the name of one of these drills: " + choices));
    }

    private LiveVariant variantOf(LiveDrill drill, String name) {
        return drill.variants().stream()
                .filter(variant -> variant.name().equals(name))
                .findFirst()
                .orElseThrow(() -> command.usageError(
                        "with --against you cause the fault, so a variant is only what the clients do, and there is no '"
                                + name + "'. Choose from: "
                                + String.join(
                                        ", ",
                                        drill.variants().stream()
                                                .map(LiveVariant::name)
                                                .toList())));
    }
}
