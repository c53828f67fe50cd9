package dev.ebb.cli.drill;

import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Reports options that would be ignored as usage errors. */
final class OptionRefusals {
    private OptionRefusals() {}

    static void refuseWithoutAgainst(CommandSpec command, List<String> names) {
        refuse(command, names, "needs --against");
    }

    static void refuseWithAgainst(CommandSpec command, List<String> names) {
        refuse(command, names, "is for a drill's own servers, and does not go with --against");
    }

    private static void refuse(CommandSpec command, List<String> names, String why) {
        for (String option : names) {
            if (command.commandLine().getParseResult().hasMatchedOption(option)) {
                throw new ParameterException(command.commandLine(), option + " " + why);
            }
        }
    }
}
