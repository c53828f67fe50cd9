package dev.ebb.lab.top;

import dev.ebb.client.Connector;
import dev.ebb.lab.shards.ShardTables;
import dev.ebb.lab.text.TextTable;
import java.util.Comparator;
import java.util.List;

/** A table with a row for each server, one for the shards if there are any, and one for each consensus group. Its rates cover the time since the frame before. */
public final class Top {
    private final List<ServerRow> rows;

    public Top(List<Connector> servers) {
        rows = servers.stream().map(ServerRow::new).toList();
    }

    public String nextFrame() {
        TextTable table = new TextTable().row(ServerRow.HEADINGS.toArray(String[]::new));
        rows.forEach(row -> table.row(row.nextRow()));
        String shards = rows.stream()
                .sorted(Comparator.comparing(row -> !row.keepsMap()))
                .flatMap(row -> row.askForShards().stream())
                .findFirst()
                .map(status -> "\n" + ShardTables.of(status))
                .orElse("");
        return table
                + shards
                + MemberTables.of(
                        rows.stream().flatMap(row -> row.lastInfo().stream()).toList());
    }

    public boolean areAllAnswering() {
        return rows.stream().allMatch(ServerRow::isAnswering);
    }
}
