package dev.ebb.commands.declaration;

import java.nio.CharBuffer;
import java.util.List;
import java.util.Locale;

/**
 * A command's syntax, from which its name, its arity and its help all follow.
 *
 * <p>The notation is {@code SET key value [NX | XX] <A | B b> [member ...]}: square brackets are optional, angle
 * brackets group, bars choose, and dots repeat. A subcommand is named {@code OBJECT|FREQ}.
 */
public record Usage(String name, String arguments) {

    public static Usage parse(String text) {
        String[] parts = text.split(" ", 2);
        return new Usage(parts[0].toLowerCase(Locale.ROOT), parts.length == 1 ? "" : parts[1]);
    }

    public boolean isSubcommand() {
        return name.contains("|");
    }

    /** The word that a request starts with. */
    public String firstWord() {
        return name.split("\\|")[0];
    }

    /** The word that tells it from its siblings. */
    public String lastWord() {
        return name.substring(name.indexOf('|') + 1);
    }

    public List<Argument> parts() {
        return Argument.parseAll(arguments);
    }

    /** The number of words, the name included; negative where that is only the fewest. */
    public int arity() {
        int fewest = (isSubcommand() ? 2 : 1) + fewestWords(CharBuffer.wrap(arguments.toCharArray()));
        return arguments.contains("[") ? -fewest : fewest;
    }

    /** Reads up to and including the closing bracket. Every start asks this of every command, so it builds no parts. */
    private static int fewestWords(CharBuffer text) {
        int fewestBefore = Integer.MAX_VALUE;
        int words = 0;
        boolean isInWord = false;
        while (text.hasRemaining()) {
            boolean wasInWord = isInWord;
            isInWord = false;
            switch (text.get()) {
                case '[' -> fewestWords(text);
                case '<' -> words += fewestWords(text);
                case ']', '>' -> {
                    return Math.min(fewestBefore, words);
                }
                case '|' -> {
                    fewestBefore = Math.min(fewestBefore, words);
                    words = 0;
                }
                case ' ' -> {}
                default -> {
                    isInWord = true;
                    words += wasInWord ? 0 : 1;
                }
            }
        }
        return Math.min(fewestBefore, words);
    }
}
