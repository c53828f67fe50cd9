package dev.ebb.lab.top;

import dev.ebb.lab.client.Connector;
import dev.ebb.lab.text.TextTable;
import java.util.List;

/** A table with a row for each server, and one more table for each consensus group. Its rates cover the time since the frame before. */
public final class Top {
    private final List<ServerRow> rows;

    public Top(List<Connector> servers) {
        rows = servers.stream().map(ServerRow::new).toList();
    }

    public String nextFrame() {
        TextTable table = new TextTable().row(ServerRow.HEADINGS.toArray(String[]::new));
        rows.forEach(row -> table.row(row.nextRow()));
        return table
                + MemberTables.of(
                        rows.stream().flatMap(row -> row.lastInfo().stream()).toList());
    }

    public boolean areAllAnswering() {
        return rows.stream().allMatch(ServerRow::isAnswering);
    }
}
