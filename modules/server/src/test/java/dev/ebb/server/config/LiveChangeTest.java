package dev.ebb.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LiveChangeTest {
    private final Sample sample = new Sample();
    private final List<String> heard = new ArrayList<>();
    private final Runnable listener = () -> heard.add(sample.hz.get() + "/" + sample.maxmemory.get());

    @Test
    void aListenerRunsOnceAfterAllValuesAreSetAndOnlyForAChange() {
        sample.hz.onChange(listener);
        sample.maxmemory.onChange(listener);

        sample.set("HZ", "20", "maxmemory", "1k");
        sample.set("hz", "20");

        assertThat(heard).containsExactly("20/1000");
    }

    @Test
    void oneBadValueLeavesAllAsTheyWere() {
        sample.hz.onChange(listener);

        assertThatThrownBy(() -> sample.set(
                        "hz", "20", "slave-read-only", "no", "replica-read-only", "yes", "MAXMEMORY", "lots"))
                .hasMessage(
                        "ERR CONFIG SET failed (possibly related to argument 'maxmemory') - argument must be a memory value: a whole number, with no unit or with b, k, kb, m, mb, g or gb");
        assertThat(sample.values()).isEqualTo(new Sample().values());
        assertThat(heard).isEmpty();
    }

    @Test
    void whenAListenerRefusesThoseThatRanHearOfTheOldValues() {
        sample.hz.onChange(listener);
        sample.maxmemory.onChange(() -> {
            throw new IllegalArgumentException("no room");
        });
        sample.password.onChange(() -> heard.add("password"));

        assertThatThrownBy(() -> sample.set("hz", "20", "maxmemory", "5", "password", "x"))
                .hasMessageEndingWith("'maxmemory') - no room");
        assertThat(heard).containsExactly("20/5", "10/0");
        assertThat(sample.values()).isEqualTo(new Sample().values());
    }

    @Test
    void unknownFixedAndRepeatedNamesGetRedisErrors() {
        assertThatThrownBy(() -> sample.set("nope", "1"))
                .hasMessage("ERR Unknown option or number of arguments for CONFIG SET - 'nope'");
        assertThatThrownBy(() -> sample.set("dir", "x")).hasMessageEndingWith("'dir') - can't set immutable config");
        assertThatThrownBy(() -> sample.set("hz", "1", "HZ", "2")).hasMessageEndingWith("'HZ') - duplicate parameter");
    }
}
