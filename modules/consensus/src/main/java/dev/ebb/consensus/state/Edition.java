package dev.ebb.consensus.state;

import dev.ebb.base.bytes.Slice;
import dev.ebb.consensus.log.GroupState;
import dev.ebb.consensus.log.StateChange;
import dev.ebb.consensus.log.StateChange.Kind;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A copy of the group's users and settings, which stays as it is while the {@link GroupState} moves on.
 *
 * <p>A leader keeps one for each uncommitted batch that changes them, so that it can go back to the last committed
 * edition if it loses the lead.
 */
record Edition(Map<String, List<Slice>> users, Map<String, List<Slice>> settings) {
    static Edition of(GroupState state) {
        return new Edition(new LinkedHashMap<>(state.all(Kind.USER)), new LinkedHashMap<>(state.all(Kind.SETTING)));
    }

    static Edition decode(String text) throws IOException {
        GroupState state = new GroupState();
        state.apply(StateChange.decode(text));
        return of(state);
    }

    String encode() {
        return StateChange.encode(Stream.concat(asChanges(Kind.USER, users), asChanges(Kind.SETTING, settings))
                .toList());
    }

    private static Stream<StateChange> asChanges(Kind kind, Map<String, List<Slice>> records) {
        return records.entrySet().stream().map(record -> StateChange.set(kind, record.getKey(), record.getValue()));
    }
}
