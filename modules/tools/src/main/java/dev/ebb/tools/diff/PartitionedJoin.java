package dev.ebb.tools.diff;

import dev.ebb.base.bytes.Slice;
import dev.ebb.tools.spill.SpillFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;

/**
 * Brings together the sightings of each key, in bounded memory. This is a Grace hash join: a file that is too
 * big for memory is split by the hash of the key, and each part is joined on its own.
 *
 * @param maxBytes the size of the largest file that is joined in memory
 */
record PartitionedJoin(Path folder, long maxBytes) {
    private static final int PART_BITS = 6;
    private static final int PARTS = 1 << PART_BITS;
    /** Each level of splitting takes other bits of the hash. A file that is still too big holds a few huge records. */
    private static final int MAX_LEVELS = Integer.SIZE / PART_BITS;

    /** Shows one pair for each name in the file, and closes the file. */
    void run(SpillFile<KeyPair> sightings, SpillFile.Visitor<KeyPair> joined) throws IOException {
        join(sightings, 0, joined);
    }

    private void join(SpillFile<KeyPair> file, int level, SpillFile.Visitor<KeyPair> joined) throws IOException {
        List<SpillFile<KeyPair>> parts = new ArrayList<>();
        try (file) {
            if (file.bytes() <= maxBytes || level == MAX_LEVELS) {
                joinInMemory(file, joined);
                return;
            }
            while (parts.size() < PARTS) {
                parts.add(new SpillFile<>(folder, KeyPair::read));
            }
            file.forEach(pair -> parts.get(partOf(pair.name().key(), level)).add(pair));
            file.close();
            for (SpillFile<KeyPair> part : parts) {
                join(part, level + 1, joined);
            }
        } finally {
            for (SpillFile<KeyPair> part : parts) {
                part.close();
            }
        }
    }

    private static void joinInMemory(SpillFile<KeyPair> file, SpillFile.Visitor<KeyPair> joined) throws IOException {
        Map<KeyName, KeyPair> pairs = new HashMap<>();
        file.forEach(pair -> pairs.merge(pair.name(), pair, KeyPair::with));
        for (KeyPair pair : pairs.values()) {
            joined.visit(pair);
        }
    }

    private static int partOf(Slice key, int level) {
        CRC32C hash = new CRC32C();
        hash.update(key.asByteBuffer());
        return (int) (hash.getValue() >>> (level * PART_BITS)) & (PARTS - 1);
    }
}
