package dev.ebb.it.differential;

import dev.ebb.lab.client.Client;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** A command as the server under test describes it in COMMAND DOCS. */
record Declared(String name, String group, List<Reply> arguments) {
    static List<Declared> allOf(Client ebb) throws IOException {
        return parse(ebb.call("COMMAND", "DOCS"))
                .sorted(Comparator.comparing(Declared::name))
                .toList();
    }

    static Map<String, Reply> fields(Reply map) {
        Map<String, Reply> fields = new LinkedHashMap<>();
        for (int i = 0; i < map.items().size(); i += 2) {
            fields.put(map.items().get(i).text(), map.items().get(i + 1));
        }
        return fields;
    }

    List<String> nameWords() {
        return List.of(name.toUpperCase(Locale.ROOT).split("\\|"));
    }

    private static Stream<Declared> parse(Reply docs) {
        return fields(docs).entrySet().stream().flatMap(command -> {
            Map<String, Reply> doc = fields(command.getValue());
            return doc.containsKey("subcommands")
                    ? parse(doc.get("subcommands"))
                    : Stream.of(new Declared(
                            command.getKey(),
                            doc.get("group").text(),
                            doc.getOrDefault("arguments", Reply.array()).items()));
        });
    }
}
