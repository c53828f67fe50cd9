package dev.ebb.consensus.log;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One change to the {@link GroupState}. It gives the outcome, and not the command, so every member comes to the same
 * state whatever its own settings are. It is written as a line of ASCII, with the quoting of a configuration file:
 *
 * <pre>
 * set user shop on sanitize-payload #5e88... ~cart:* resetchannels +@all
 * set script e0e1f9fa... "return 1"
 * set setting maxmemory 1073741824 3
 * delete user shop
 * clear script ""
 * </pre>
 *
 * @param value a user's rules; a script's source; or a directive's value, and how many times it has been set
 */
public record StateChange(Action action, Kind kind, String name, List<Slice> value) {
    public enum Action {
        SET,
        DELETE,
        /** Deletes all of a kind. */
        CLEAR
    }

    public enum Kind {
        USER,
        SCRIPT,
        SETTING
    }

    /** The words must be the caller's own, and no views of a request. */
    public static StateChange set(Kind kind, String name, List<Slice> value) {
        return new StateChange(Action.SET, kind, name, List.copyOf(value));
    }

    public static StateChange delete(Kind kind, String name) {
        return new StateChange(Action.DELETE, kind, name, List.of());
    }

    public static StateChange clear(Kind kind) {
        return new StateChange(Action.CLEAR, kind, "", List.of());
    }

    /** With no changes the text is a blank line, as an entry of this format is never empty. */
    public static String encode(List<StateChange> changes) {
        return changes.stream().map(StateChange::line).collect(Collectors.joining("\n", "", "\n"));
    }

    /** @throws IOException if a line is of a later release, or damaged */
    public static List<StateChange> decode(String text) throws IOException {
        List<StateChange> changes = new ArrayList<>();
        for (String line : text.lines().filter(line -> !line.isEmpty()).toList()) {
            try {
                changes.add(parse(Words.split(Slice.of(line))));
            } catch (IllegalArgumentException e) {
                throw new IOException("it has a change of users, scripts or settings that this release cannot read", e);
            }
        }
        return changes;
    }

    private static StateChange parse(List<Slice> words) {
        if (words.size() < 3) {
            throw new IllegalArgumentException("too few words");
        }
        Action action = Action.valueOf(words.get(0).toString().toUpperCase(Locale.ROOT));
        Kind kind = Kind.valueOf(words.get(1).toString().toUpperCase(Locale.ROOT));
        List<Slice> value = words.stream().skip(3).map(Slice::copy).toList();
        if (value.isEmpty() == (action == Action.SET)) {
            throw new IllegalArgumentException("a value is missing, or out of place");
        }
        return new StateChange(action, kind, words.get(2).toString(), value);
    }

    private String line() {
        Stream<Slice> head = Stream.of(
                        action.name().toLowerCase(Locale.ROOT), kind.name().toLowerCase(Locale.ROOT), name)
                .map(Slice::of);
        return Stream.concat(head, value.stream()).map(Words::quoteIfNeeded).collect(Collectors.joining(" "));
    }
}
