package dev.ebb.lab.top;

import dev.ebb.lab.client.Connector;
import dev.ebb.lab.text.TextTable;
import java.util.List;

/** A table with a row for each server. Its rates cover the time since the frame before. */
public final class Top {
    private final List<Watch> watches;

    public Top(List<Connector> servers) {
        watches = servers.stream().map(Watch::new).toList();
    }

    public String nextFrame() {
        TextTable table = new TextTable().row(Watch.HEADINGS.toArray(String[]::new));
        watches.forEach(watch -> table.row(watch.nextRow()));
        return table.toString();
    }

    public boolean areAllAnswering() {
        return watches.stream().allMatch(Watch::isAnswering);
    }
}
