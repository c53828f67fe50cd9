package dev.ebb.cli.editor;

import dev.ebb.base.bytes.Words;
import dev.ebb.resp.Reply;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/** The syntax of all of a server's commands. It says how a line that is partly typed may go on. */
public final class CommandGrammar {
    static final CommandGrammar EMPTY = of(Reply.array());

    /** Words can be ambiguous, as in {@code XREAD STREAMS a b}. This bounds the work for each key press. */
    private static final int MAX_READINGS = 16;

    /** A line with more words than this was pasted, and gets no help. */
    private static final int MAX_WORDS = 200;

    private final SyntaxNode commands;

    private CommandGrammar(SyntaxNode commands) {
        this.commands = commands;
    }

    /** @param docs the reply to COMMAND DOCS */
    public static CommandGrammar of(Reply docs) {
        return new CommandGrammar(DocsParser.commands(docs));
    }

    /** The text to show after the line: the arguments that remain, or nothing if the line fits no command. */
    String hint(String line) {
        List<SyntaxNode> readings = line.isBlank() ? List.of() : remainders(line);
        String usage = readings.isEmpty() ? "" : readings.get(0).usage();
        return usage.isEmpty() || line.endsWith(" ") ? usage : " " + usage;
    }

    /** The commands, subcommands or keywords that the line's last word may become, in the case that it is typed in. */
    List<String> completions(String line) {
        int start = line.lastIndexOf(' ') + 1;
        String prefix = line.substring(start);
        boolean isLowerCase = prefix.chars().anyMatch(Character::isLowerCase);
        return remainders(line.substring(0, start)).stream()
                .flatMap(SyntaxNode::firstWords)
                .filter(SyntaxNode::isKeyword)
                .map(keyword -> isLowerCase ? keyword.text().toLowerCase(Locale.ROOT) : keyword.text())
                .filter(keyword -> keyword.regionMatches(true, 0, prefix, 0, prefix.length()))
                .distinct()
                .sorted()
                .toList();
    }

    /** What may follow the line's words, for each way to read them. The likeliest comes first. */
    private List<SyntaxNode> remainders(String line) {
        List<String> words;
        try {
            words = Words.split(line);
        } catch (IllegalArgumentException e) {
            // A quote is still open.
            return List.of();
        }
        List<SyntaxNode> readings = words.size() > MAX_WORDS ? List.of() : List.of(commands);
        for (String word : words) {
            List<SyntaxNode> asKeyword =
                    after(readings, node -> node.isKeyword() && node.text().equalsIgnoreCase(word));
            readings = asKeyword.isEmpty() ? after(readings, node -> !node.isKeyword()) : asKeyword;
        }
        return readings;
    }

    private static List<SyntaxNode> after(List<SyntaxNode> readings, Predicate<SyntaxNode> fits) {
        return readings.stream()
                .flatMap(reading -> reading.after(fits))
                .distinct()
                .limit(MAX_READINGS)
                .toList();
    }
}
