package dev.ebb.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class HelpTest {
    static Stream<Named<CommandLine>> commands() {
        return withSubcommands(EbbCommand.parser())
                .filter(command -> !command.getCommandSpec().usageMessage().hidden()
                        && !command.getCommandName().equals("server"))
                .map(command -> Named.of(command.getCommandSpec().qualifiedName(), command));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void everySubcommandsHelpHasAnExampleOfItsOwn(CommandLine command) {
        assertThat(command.getUsageMessage())
                .containsSubsequence("Examples:", command.getCommandSpec().qualifiedName());
    }

    @ParameterizedTest
    @MethodSource("commands")
    void aCertificatesPrivateKeyHasTheSameOptionsEverywhere(CommandLine command) {
        var options = command.getCommandSpec().optionsMap().keySet();

        assertThat(options.containsAll(List.of("--cert-key", "--key"))).isEqualTo(options.contains("--cert"));
    }

    private static Stream<CommandLine> withSubcommands(CommandLine command) {
        return Stream.concat(
                Stream.of(command), command.getSubcommands().values().stream().flatMap(HelpTest::withSubcommands));
    }
}
