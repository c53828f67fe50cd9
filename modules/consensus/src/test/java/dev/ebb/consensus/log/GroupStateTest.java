package dev.ebb.consensus.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.ebb.base.bytes.Slice;
import dev.ebb.consensus.log.StateChange.Kind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GroupStateTest {
    private final GroupState state = new GroupState();
    private final StateReader reader = new StateReader(state);

    @Test
    void anEntryOfChangesKeepsItsFormat() throws IOException {
        byte[] stored = HexFormat.of().parseHex("0201" + "0000000000000007" + "0000000000000009" + "0a");

        assertThat(changes(7, 9, StateChange.encode(List.of())).encode().array())
                .isEqualTo(stored);
        assertThat(LogEntry.decode(ByteBuffer.wrap(stored))).isEqualTo(changes(7, 9, "\n"));
    }

    @Test
    void aHeaderKeepsItsFormatAndEveryByteOfAScript() throws IOException {
        Slice source = Slice.of(new byte[] {'"', '\r', '\n', 0, (byte) 0xff});
        state.apply(List.of(
                StateChange.set(Kind.SCRIPT, "abc", List.of(source)),
                StateChange.set(Kind.USER, "zoë", List.of(Slice.of("on"), Slice.of("(~a +get)")))));
        Map<String, String> header = new HashMap<>();

        state.writeTo(header);
        GroupState copy = new GroupState();
        copy.readFrom(header);

        assertThat(header).containsOnlyKeys("ebb-state").containsValue("""
                set user "zo\\xc3\\xab" on "(~a +get)"
                set script abc "\\"\\r\\n\\x00\\xff"
                """);
        assertThat(copy.asChanges(Kind.values())).isEqualTo(state.asChanges(Kind.values()));
        assertThat(copy.scriptBytes()).isEqualTo(source.length());
    }

    @Test
    void changesCountOnlyOnceTheirBatchIsWhole() throws IOException {
        reader.take(changes(1, 1, "set user lost on\n"));
        reader.take(changes(2, 1, "set user ke"));
        reader.take(changes(2, 2, "pt on\n"));
        assertThat(state.isSeeded()).isFalse();

        reader.take(new LogEntry(2, 3, false, ByteBuffer.allocate(0)));

        assertThat(state.all(Kind.USER)).containsOnlyKeys("kept");
    }

    @ParameterizedTest
    @ValueSource(strings = {"set role admin x", "rename user a b", "set user a", "set", "set user \"a"})
    void aChangeThatCannotBeReadIsNeverSkipped(String line) {
        assertThatIOException().isThrownBy(() -> StateChange.decode(line)).withMessageContaining("cannot read");
    }

    private static LogEntry changes(long term, long sequence, String text) {
        return LogEntry.ofStateChanges(term, sequence, ByteBuffer.wrap(text.getBytes(UTF_8)));
    }
}
