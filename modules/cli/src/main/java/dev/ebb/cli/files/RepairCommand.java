package dev.ebb.cli.files;

import static java.util.Objects.requireNonNullElse;

import dev.ebb.tools.recovery.Repair;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(
        name = "repair",
        description = "Copy a damaged AOF up to its first fault.",
        footer = "  ebb repair /var/lib/ebb --to /var/lib/ebb-repaired")
public final class RepairCommand implements Callable<Integer> {
    @Mixin
    CopyOptions options = new CopyOptions();

    @Override
    public Integer call() throws IOException {
        Repair repair = Repair.of(options.aof(), options.target);
        System.out.println(InspectionText.oneLine(requireNonNullElse(repair.problem(), "The AOF is sound")) + ".");
        System.out.println(
                "The copy keeps " + repair.keptBytes() + " bytes, and gives up " + repair.droppedBytes() + ".");
        CopyOptions.printHowToServe(repair.directives());
        return ExitCode.OK;
    }
}
