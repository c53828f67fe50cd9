package dev.ebb.it.differential;

import dev.ebb.client.Client;
import dev.ebb.commands.declaration.Argument;
import dev.ebb.commands.declaration.Group;
import dev.ebb.commands.generator.Grammar;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The commands as the server under test describes them in COMMAND DOCS. */
final class Declared {
    private Declared() {}

    static List<Grammar> allOf(Client ebb) throws IOException {
        return parse(ebb.call("COMMAND", "DOCS"))
                .sorted(Comparator.comparing(Grammar::name))
                .toList();
    }

    static Map<String, Reply> fields(Reply map) {
        Map<String, Reply> fields = new LinkedHashMap<>();
        for (int i = 0; i < map.items().size(); i += 2) {
            fields.put(map.items().get(i).text(), map.items().get(i + 1));
        }
        return fields;
    }

    private static Stream<Grammar> parse(Reply docs) {
        return fields(docs).entrySet().stream().flatMap(command -> {
            Map<String, Reply> doc = fields(command.getValue());
            return doc.containsKey("subcommands")
                    ? parse(doc.get("subcommands"))
                    : Stream.of(
                            new Grammar(command.getKey(), constant(Group.class, doc.get("group")), argumentsIn(doc)));
        });
    }

    private static List<Argument> argumentsIn(Map<String, Reply> doc) {
        return doc.getOrDefault("arguments", Reply.array()).items().stream()
                .map(Declared::fields)
                .map(Declared::argument)
                .toList();
    }

    private static Argument argument(Map<String, Reply> doc) {
        List<String> flags = doc.get("flags").items().stream().map(Reply::text).toList();
        return new Argument(
                constant(Argument.Kind.class, doc.get("type")),
                doc.getOrDefault("token", doc.get("name")).text(),
                argumentsIn(doc),
                flags.contains("optional"),
                flags.contains("multiple"));
    }

    private static <E extends Enum<E>> E constant(Class<E> type, Reply spelling) {
        return Enum.valueOf(type, spelling.text().toUpperCase(Locale.ROOT).replace('-', '_'));
    }
}
