package dev.ebb.consensus.log;

import dev.ebb.base.bytes.Slice;
import dev.ebb.consensus.log.StateChange.Kind;
import dev.ebb.scripting.run.Sha1;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a group agrees on beside its keys: the users, the loaded scripts and the shared settings, at one place in the
 * log. It is only a record, which lets a member replay an old state without putting that in force.
 *
 * <p>A snapshot holds it in one field of its header, which Redis skips.
 */
public final class GroupState {
    private static final String HEADER_FIELD = "ebb-state";

    private final Map<Kind, Map<String, List<Slice>>> byKind = new EnumMap<>(Kind.class);
    private final List<LoggedState> additions = new ArrayList<>();
    private long revision;
    private long scriptFlushes;
    private long scriptBytes;

    /** Null when it has to be worked out again. */
    private @Nullable String usersDigest;

    public GroupState() {
        for (Kind kind : Kind.values()) {
            byKind.put(kind, new LinkedHashMap<>());
        }
    }

    /** Registers a plug-in's state, which is then cleared, saved and loaded together with this state. */
    public void add(LoggedState addition) {
        additions.add(addition);
    }

    /** False until a leader has seeded the log. After that there is always a default user. */
    public boolean isSeeded() {
        return !all(Kind.USER).isEmpty();
    }

    /** By name, the oldest first. */
    public Map<String, List<Slice>> all(Kind kind) {
        return Collections.unmodifiableMap(records(kind));
    }

    /** Rises at every change of a user or a setting. */
    public long revision() {
        return revision;
    }

    /** In ASCII, and in the order of their names, so that groups with the same users have the same text. */
    public String encodeUsers() {
        return StateChange.encode(asChanges(Kind.USER).stream()
                .sorted(Comparator.comparing(StateChange::name))
                .toList());
    }

    /** Tells whether two groups have the same users. */
    public String usersDigest() {
        if (usersDigest == null) {
            usersDigest = Sha1.hex(Slice.of(encodeUsers()));
        }
        return usersDigest;
    }

    /** Rises whenever all scripts are dropped. */
    public long scriptFlushes() {
        return scriptFlushes;
    }

    /** The length of all the scripts' sources. */
    public long scriptBytes() {
        return scriptBytes;
    }

    public void apply(List<StateChange> changes) {
        changes.forEach(this::apply);
    }

    /** Goes back to the start of the log. */
    public void clear() {
        for (Kind kind : Kind.values()) {
            apply(StateChange.clear(kind));
        }
        additions.forEach(LoggedState::clear);
    }

    /** The changes that give an empty state these parts of this one. */
    public List<StateChange> asChanges(Kind... kinds) {
        List<StateChange> changes = new ArrayList<>();
        for (Kind kind : kinds) {
            records(kind).forEach((name, value) -> changes.add(StateChange.set(kind, name, value)));
        }
        return changes;
    }

    public void writeTo(Map<String, String> header) {
        if (isSeeded()) {
            header.put(HEADER_FIELD, StateChange.encode(asChanges(Kind.values())));
        }
        additions.forEach(addition -> addition.writeTo(header));
    }

    /** Becomes the state in a snapshot's header, which is empty unless a member wrote the file. */
    public void readFrom(Map<String, String> header) throws IOException {
        clear();
        apply(StateChange.decode(header.getOrDefault(HEADER_FIELD, "")));
        for (LoggedState addition : additions) {
            addition.readFrom(header);
        }
    }

    /** See {@link LoggedState#noteFounding}. */
    public void noteFounding() {
        additions.forEach(LoggedState::noteFounding);
    }

    /** See {@link LoggedState#explainLackOf}. */
    public Optional<String> explainLackOf(String command) {
        return additions.stream()
                .flatMap(addition -> addition.explainLackOf(command).stream())
                .findFirst();
    }

    private void apply(StateChange change) {
        Map<String, List<Slice>> records = records(change.kind());
        List<Slice> before = records.getOrDefault(change.name(), List.of());
        switch (change.action()) {
            case SET -> records.put(change.name(), change.value());
            case DELETE -> records.remove(change.name());
            case CLEAR -> records.clear();
        }
        if (change.kind() != Kind.SCRIPT) {
            revision++;
            usersDigest = null;
        } else if (change.action() == StateChange.Action.CLEAR) {
            scriptFlushes++;
            scriptBytes = 0;
        } else {
            scriptBytes += lengthOf(change.value()) - lengthOf(before);
        }
    }

    private Map<String, List<Slice>> records(Kind kind) {
        return Objects.requireNonNull(byKind.get(kind));
    }

    private static long lengthOf(List<Slice> words) {
        return words.stream().mapToLong(Slice::length).sum();
    }
}
