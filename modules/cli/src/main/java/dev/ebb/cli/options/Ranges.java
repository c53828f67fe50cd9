package dev.ebb.cli.options;

import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Checks the ranges of options, and reports a number outside its range as a usage error. */
public record Ranges(CommandSpec command) {
    public int check(String option, int value, long min, long max) {
        if (value < min || value > max) {
            throw new ParameterException(
                    command.commandLine(), option + " must be from " + min + " to " + max + ", not " + value);
        }
        return value;
    }
}
