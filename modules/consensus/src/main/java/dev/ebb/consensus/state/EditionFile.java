package dev.ebb.consensus.state;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ebb.base.io.Disk;
import dev.ebb.base.io.WritableFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The last committed users and settings that this node had in force, for its next start. Until a member hears from a
 * leader it cannot tell how much of its log has committed, and its checkpoint and its configuration may be months old.
 *
 * <p>The first line is a checksum of the rest. The log stays the truth, so a fault of this file stops nothing.
 */
final class EditionFile {
    private static final Logger LOG = LoggerFactory.getLogger(EditionFile.class);

    private final Disk disk;
    private final Path file;

    EditionFile(Disk disk, Path file) {
        this.disk = disk;
        this.file = file;
    }

    Optional<Edition> read() {
        if (!disk.exists(file)) {
            return Optional.empty();
        }
        try (InputStream input = disk.read(file)) {
            String[] parts = new String(input.readAllBytes(), US_ASCII).split("\n", 2);
            if (parts.length < 2 || !parts[0].equals(checksum(parts[1]))) {
                throw new IOException("it is damaged");
            }
            return Optional.of(Edition.decode(parts[1]));
        } catch (IOException e) {
            LOG.warn(
                    "This node has the users of its own configuration until it has caught up, as it cannot read {}: {}",
                    disk.describe(file),
                    e.getMessage());
            return Optional.empty();
        }
    }

    void write(Edition edition) {
        try {
            if (edition.users().isEmpty()) {
                disk.delete(file);
            } else {
                replaceWith(edition.encode());
            }
        } catch (IOException e) {
            LOG.warn(
                    "After a restart this node will have older users until it has caught up, as it cannot write {}: {}",
                    disk.describe(file),
                    e.getMessage());
        }
    }

    private void replaceWith(String text) throws IOException {
        Path temporary = file.resolveSibling(file.getFileName() + ".tmp");
        byte[] bytes = (checksum(text) + "\n" + text).getBytes(US_ASCII);
        try (WritableFile output = disk.create(temporary)) {
            output.write(bytes, 0, bytes.length);
            output.sync();
        }
        disk.publish(temporary, file);
    }

    private static String checksum(String text) {
        CRC32C crc = new CRC32C();
        crc.update(text.getBytes(US_ASCII));
        return Long.toHexString(crc.getValue());
    }
}
