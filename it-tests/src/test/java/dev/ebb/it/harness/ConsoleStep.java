package dev.ebb.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Words;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One command in a {@code console} block of the manual, and the output that the page shows for it. The command follows
 * {@code $}, and may end in a comment. The comment {@code # fails} says that its exit status is 1.
 */
public record ConsoleStep(String command, boolean fails, String output) {
    private static final int FIRST_PORT = 6379;
    private static final Pattern PORT = Pattern.compile("\\b(6379|6380|6381)\\b");
    private static final Pattern STEP = Pattern.compile("(?m)^\\$ (.+?)(?: +# (.*))?\\n((?:(?!\\$ ).*\\n)*)");

    public static List<ConsoleStep> allIn(String block) {
        return STEP.matcher(block)
                .results()
                .map(found -> new ConsoleStep(found.group(1), "fails".equals(found.group(2)), found.group(3)))
                .toList();
    }

    /** @param portOfNode gives the test's own port for node 1, 2 or 3, which the manual has on 6379, 6380 and 6381 */
    public ConsoleStep withPorts(IntUnaryOperator portOfNode) {
        return new ConsoleStep(replacePorts(command, portOfNode), fails, replacePorts(output, portOfNode));
    }

    public List<String> words() {
        return Words.split(command);
    }

    public void assertShows(Outcome outcome) {
        assertThat(outcome.status()).as("%s: %s", command, outcome).isEqualTo(fails ? 1 : 0);
        assertThat(outcome.out()).as(command).matches(outputPattern());
    }

    /** Dots on a line of their own stand for any lines, and dots within a line for any part of it. */
    private String outputPattern() {
        return output.lines()
                .map(line ->
                        line.equals("...") ? "(?s:.*)" : Pattern.quote(line).replace("...", "\\E.*\\Q") + "\n")
                .collect(Collectors.joining());
    }

    private static String replacePorts(String text, IntUnaryOperator portOfNode) {
        return PORT.matcher(text)
                .replaceAll(port ->
                        Integer.toString(portOfNode.applyAsInt(1 + Integer.parseInt(port.group()) - FIRST_PORT)));
    }
}
