package dev.ebb.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.hashes.HashValue;
import dev.ebb.keyspace.sets.SetValue;
import dev.ebb.keyspace.zsets.SortedSetValue;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemberPrefetcherTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 100, 500, 2000})
    void anyGuessAtAnyValueLeavesNoTrace(int size) {
        try (TestKeyspace test = new TestKeyspace()) {
            Database database = test.keyspace.database(0);
            test.set("string", "v");
            HashValue hash = database.create(Slice.of("hash"), HashValue.TYPE, KeyEvent.QUIET);
            HashValue expired = database.create(Slice.of("expired"), HashValue.TYPE, KeyEvent.QUIET);
            SetValue set = database.create(Slice.of("set"), SetValue.TYPE, KeyEvent.QUIET);
            SortedSetValue sorted = database.create(Slice.of("sorted"), SortedSetValue.TYPE, KeyEvent.QUIET);
            for (int i = 0; i < size; i++) {
                hash.put(Slice.of(i), i);
                expired.put(Slice.of(i), Slice.of(i), TestKeyspace.START_MS);
                set.add(Slice.of(i));
                sorted.put(Slice.of(i), i);
            }
            test.endCommand();
            test.advance(1);
            List<String> events = test.recordEvents();
            long usedBytes = test.keyspace.memory().usedBytes();

            MemberPrefetcher prefetcher = test.keyspace.newMemberPrefetcher();
            for (String key : List.of("string", "hash", "expired", "set", "sorted", "missing")) {
                for (int i = 0; i <= Prefetcher.MAX_KEYS; i++) {
                    prefetcher.add(Slice.of(key), Slice.of(i * 9));
                }
                prefetcher.warm(database);
            }

            assertThat(events).isEmpty();
            assertThat(test.keyspace.memory().usedBytes()).isEqualTo(usedBytes);
        }
    }
}
