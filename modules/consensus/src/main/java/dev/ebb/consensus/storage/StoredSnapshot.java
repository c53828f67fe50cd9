package dev.ebb.consensus.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.ratis.io.MD5Hash;
import org.apache.ratis.util.MD5FileUtil;

/** An RDB file that stands for the log up to an entry. A file beside it holds its MD5 digest, as Ratis wants. */
public record StoredSnapshot(Path path, long term, long index) {
    private static final Pattern NAME = Pattern.compile("snapshot\\.(\\d{1,18})_(\\d{1,18})");

    static Optional<StoredSnapshot> named(Path file) {
        Matcher name = NAME.matcher(FileTrees.nameOf(file));
        return name.matches()
                ? Optional.of(new StoredSnapshot(file, Long.parseLong(name.group(1)), Long.parseLong(name.group(2))))
                : Optional.empty();
    }

    /** Ratis's own method fails on files over 2 GiB. */
    public static MD5Hash digestOf(Path file) throws IOException {
        MessageDigest digest = MD5FileUtil.newMD5();
        byte[] block = new byte[1 << 16];
        try (InputStream content = new FileInputStream(file.toFile())) {
            for (int count = content.read(block); count >= 0; count = content.read(block)) {
                digest.update(block, 0, count);
            }
        }
        return MD5Hash.newInstance(digest.digest());
    }

    Path digestFile() {
        return MD5FileUtil.getDigestFileForFile(path.toFile()).toPath();
    }

    /** Reads the file through. */
    void verify() throws IOException {
        for (Path file : List.of(path, digestFile())) {
            if (Files.notExists(file)) {
                throw new DamageException(file, "is missing");
            }
        }
        String expected = digestOf(path) + " *" + path.getFileName() + "\n";
        if (!Files.readString(digestFile(), ISO_8859_1).equals(expected)) {
            throw new DamageException(path, "is damaged: it does not have the digest in its .md5 file");
        }
    }
}
