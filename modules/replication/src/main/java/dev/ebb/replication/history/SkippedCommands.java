package dev.ebb.replication.history;

import dev.ebb.replication.setup.LocalLog;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The names of the commands in the stream that this server's data lacks, because they are unknown here or failed here.
 * While there are any, the data is incomplete: it stands at the primary's position without being the primary's data.
 *
 * <p>The names belong to the data and not to the process. Snapshots and the AOF record them, so they outlast a restart
 * and pass to a replica that syncs from this one in full. They go when a full sync replaces the data, or when an
 * operator makes this server a primary.
 *
 * <p>A name is text from another server, so the number of names, their length and their characters are all bounded.
 */
public final class SkippedCommands {
    private static final String FIELD = "ebb-skipped";

    /** The field's value when there are no names, since an amendment cannot be empty. */
    private static final String NONE = ",";

    /** Stands for all the names that did not fit. */
    private static final String OTHERS = "...";

    private static final int MAX_NAMES = 100;
    private static final int MAX_NAME_LENGTH = 64;
    private static final Pattern UNSAFE = Pattern.compile("[^\\w.|-]");

    private final Set<String> names = new LinkedHashSet<>();
    private final LocalLog log;

    SkippedCommands(LocalLog log) {
        this.log = log;
    }

    public boolean isEmpty() {
        return names.isEmpty();
    }

    /** Returns whether the list has grown, which it does once for each name until it is full. */
    public boolean add(String name) {
        boolean isNew = insert(name);
        if (isNew) {
            log.amendHeader(FIELD, toString());
        }
        return isNew;
    }

    public void clear() {
        if (!names.isEmpty()) {
            names.clear();
            log.amendHeader(FIELD, NONE);
        }
    }

    public void readFrom(Map<String, String> header) {
        names.clear();
        Stream.of(header.getOrDefault(FIELD, NONE).split(",", MAX_NAMES + 1))
                .filter(name -> !name.isEmpty())
                .forEach(this::insert);
    }

    public void writeTo(Map<String, String> header) {
        if (!names.isEmpty()) {
            header.put(FIELD, toString());
        }
    }

    /** The names, with commas between them. */
    @Override
    public String toString() {
        return String.join(",", names);
    }

    private boolean insert(String name) {
        String start = name.substring(0, Math.min(name.length(), MAX_NAME_LENGTH));
        String safe =
                start.isEmpty() ? "?" : UNSAFE.matcher(start.replace(' ', '|')).replaceAll("?");
        return !names.contains(safe) && names.add(names.size() < MAX_NAMES ? safe : OTHERS);
    }
}
