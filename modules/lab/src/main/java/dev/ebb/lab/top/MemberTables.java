package dev.ebb.lab.top;

import dev.ebb.client.Info;
import dev.ebb.lab.text.TextTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The members of each consensus group, as its leader sees them, or else as the first of them that has answered. */
final class MemberTables {
    private static final String FIELD = "consensus_member";

    private MemberTables() {}

    /** Each table follows an empty line. */
    static String of(List<Info> servers) {
        Map<List<String>, Info> views = new LinkedHashMap<>();
        for (Info server : servers) {
            List<String> names =
                    members(server).map(member -> member.text("name")).toList();
            if (!names.isEmpty() && (server.says("role", "master") || !views.containsKey(names))) {
                views.put(names, server);
            }
        }
        return views.values().stream().map(view -> "\n" + table(view)).collect(Collectors.joining());
    }

    static Stream<Info> members(Info server) {
        return IntStream.iterate(0, n -> server.has(FIELD + n), n -> n + 1).mapToObj(n -> server.parts(FIELD + n));
    }

    private static TextTable table(Info view) {
        TextTable table = new TextTable().row("MEMBER", "ROLE", "STATE", "LAG", "LAST CONTACT");
        members(view)
                .forEach(member -> table.row(
                        member.text("name"),
                        member.text("role"),
                        member.text("state") + (member.says("damaged_folder", "1") ? ", with a damaged folder" : ""),
                        String.format(Locale.ROOT, "%,d entries", member.number("lag")),
                        String.format(Locale.ROOT, "%,d ms ago", member.number("last_contact_ms"))));
        return table;
    }
}
