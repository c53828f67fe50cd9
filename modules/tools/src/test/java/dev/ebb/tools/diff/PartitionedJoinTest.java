package dev.ebb.tools.diff;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Database;
import dev.ebb.tools.spill.SpillFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PartitionedJoinTest {
    private static final int KEYS = 1000;

    @Test
    void eachKeyComesOutOnceWithBothSidesThoughTheFileIsSplit(@TempDir Path folder) throws IOException {
        SpillFile<KeyPair> sightings = new SpillFile<>(folder, KeyPair::read);
        for (int i = 0; i < KEYS; i++) {
            sightings.add(new KeyPair(name(i), fingerprint(-1), null, 0));
            sightings.add(new KeyPair(name(KEYS - 1 - i), null, fingerprint(KEYS - 1 - i), 0));
            // A SCAN may show a key again.
            sightings.add(new KeyPair(name(i), fingerprint(i), null, 0));
        }
        List<KeyPair> joined = new ArrayList<>();

        new PartitionedJoin(folder, sightings.bytes() / 50).run(sightings, joined::add);

        assertThat(joined).allMatch(KeyPair::agrees);
        assertThat(joined.stream().map(KeyPair::name).sorted().toList())
                .isEqualTo(IntStream.range(0, KEYS)
                        .mapToObj(PartitionedJoinTest::name)
                        .sorted()
                        .toList());
        assertThat(folder).isEmptyDirectory();
    }

    private static KeyName name(int number) {
        return new KeyName(number % 2, Slice.of("key:" + number / 2));
    }

    private static Fingerprint fingerprint(int number) {
        return new Fingerprint(0, Database.NO_DEADLINE, new Hash128(number, 1), List.of(), null);
    }
}
