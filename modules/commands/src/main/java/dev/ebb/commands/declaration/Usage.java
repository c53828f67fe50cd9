package dev.ebb.commands.declaration;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A command's syntax, from which its name, its arity and its help all follow.
 *
 * <p>The notation is {@code SET key value [NX | XX] <A | B b> [member ...]}: square brackets are optional, angle
 * brackets group, bars choose, and dots repeat. A subcommand is named {@code OBJECT|FREQ}.
 */
public record Usage(String name, String arguments) {
    private static final Pattern INNERMOST = Pattern.compile("\\[[^\\[\\]<>]*]|<([^\\[\\]<>]*)>");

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
        int fewest = (isSubcommand() ? 2 : 1) + fewestWords(arguments);
        return arguments.contains("[") ? -fewest : fewest;
    }

    private static int fewestWords(String text) {
        Matcher group = INNERMOST.matcher(text);
        if (group.find()) {
            int words = group.group(1) == null ? 0 : fewestWords(group.group(1));
            return fewestWords(group.replaceFirst("word ".repeat(words)));
        }
        return Stream.of(text.split("\\|"))
                .mapToInt(choice -> choice.isBlank() ? 0 : choice.strip().split(" +").length)
                .min()
                .orElse(0);
    }
}
