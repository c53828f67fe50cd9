package dev.ebb.it.differential;

import dev.ebb.resp.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Makes requests from commands' declared arguments: most well formed, some with a wrong key, a bad word or one too few. */
final class Requests {
    private static final List<String> JUNK =
            List.of("", "junk", "-1", "0", "1.5", "nan", "9223372036854775807", "-9223372036854775808", "NX", "COUNT");

    private final Random random;
    private final Vocabulary vocabulary;
    private int repeats;

    Requests(Random random) {
        this.random = random;
        vocabulary = new Vocabulary(random);
    }

    List<String> next(Declared command) {
        // One count for all lists, so that numkeys, weights and ids agree.
        repeats = 1 + random.nextInt(3);
        List<String> words = new ArrayList<>(command.nameWords());
        int first = words.size();
        command.arguments().forEach(argument -> add(command, Declared.fields(argument), words));
        if (random.nextInt(8) == 0) {
            spoil(words.subList(first, words.size()));
        }
        return words;
    }

    private void add(Declared command, Map<String, Reply> argument, List<String> words) {
        List<String> flags =
                argument.get("flags").items().stream().map(Reply::text).toList();
        if (flags.contains("optional") && random.nextInt(5) < 3) {
            return;
        }
        for (int i = 0; i < (flags.contains("multiple") ? repeats : 1); i++) {
            List<Reply> parts =
                    argument.getOrDefault("arguments", Reply.array()).items();
            String name = argument.get("name").text();
            switch (argument.get("type").text()) {
                // XADD's star would take each server's own clock.
                case "pure-token" ->
                    words.add(
                            name.equals("*")
                                    ? vocabulary.word(command, "id")
                                    : argument.get("token").text());
                case "oneof" -> add(command, Declared.fields(parts.get(random.nextInt(parts.size()))), words);
                case "block" -> parts.forEach(part -> add(command, Declared.fields(part), words));
                case "key" -> words.add(vocabulary.key(command.group()));
                default ->
                    words.add(name.startsWith("num") ? Integer.toString(repeats) : vocabulary.word(command, name));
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
