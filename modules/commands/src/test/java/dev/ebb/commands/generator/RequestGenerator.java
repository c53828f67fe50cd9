package dev.ebb.commands.generator;

import dev.ebb.commands.declaration.Argument;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Makes random requests from commands' declarations, so that a new command is covered as soon as it is declared. The
 * differential test and the simulation both draw from it, each with a {@link Vocabulary} of its own.
 *
 * <p>A word has one character for each byte, as in ISO 8859-1.
 */
public final class RequestGenerator {
    private static final List<String> JUNK =
            List.of("", "junk", "-1", "0", "1.5", "nan", "9223372036854775807", "-9223372036854775808", "NX", "COUNT");

    private final RandomGenerator random;
    private final Vocabulary vocabulary;

    /** One count serves all the lists of a request, so that numkeys, weights and ids agree. */
    private int repeats;

    public RequestGenerator(RandomGenerator random, Vocabulary vocabulary) {
        this.random = random;
        this.vocabulary = vocabulary;
    }

    /** Most requests are well formed. The others have a bad word, or one too many or too few. */
    public List<String> next(Grammar command) {
        List<String> words = wellFormed(command);
        if (random.nextInt(8) == 0) {
            spoil(words.subList(command.nameWords().size(), words.size()));
        }
        return words;
    }

    /** It follows the declared syntax, though the command may still refuse its keys or its mix of options. */
    public List<String> wellFormed(Grammar command) {
        repeats = vocabulary.repeats(command);
        List<String> words = new ArrayList<>(command.nameWords());
        command.arguments().forEach(argument -> add(command, argument, words));
        return words;
    }

    private void add(Grammar command, Argument argument, List<String> words) {
        if (argument.optional() && !vocabulary.includes(argument)) {
            return;
        }
        List<Argument> parts = argument.parts();
        String text = argument.text();
        for (int i = 0; i < (argument.multiple() ? repeats : 1); i++) {
            switch (argument.kind()) {
                case PURE_TOKEN -> words.add(text.equals("*") ? vocabulary.newEntryId(command) : text);
                case ONEOF -> add(command, parts.get(random.nextInt(parts.size())), words);
                case BLOCK -> parts.forEach(part -> add(command, part, words));
                case KEY -> words.add(vocabulary.key(command, text));
                case STRING ->
                    words.add(text.startsWith("num") ? Integer.toString(repeats) : vocabulary.word(command, text));
            }
        }
    }

    private void spoil(List<String> arguments) {
        int at = random.nextInt(arguments.size() + 1);
        if (at < arguments.size() && random.nextInt(4) > 0) {
            arguments.remove(at);
            if (random.nextInt(3) == 0) {
                return;
            }
        }
        arguments.add(at, JUNK.get(random.nextInt(JUNK.size())));
    }
}
