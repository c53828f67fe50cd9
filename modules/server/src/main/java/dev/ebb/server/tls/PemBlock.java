package dev.ebb.server.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What stands between a BEGIN line and its END line. Text outside the blocks is ignored.
 *
 * @param label such as {@code CERTIFICATE}
 */
record PemBlock(String label, String body) {
    private static final int MAX_FILE_BYTES = 16 << 20;
    private static final Pattern BLOCK = Pattern.compile("(?s)-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \\1-----");

    static List<PemBlock> allIn(Path file) throws IOException {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MAX_FILE_BYTES + 1);
        }
        if (bytes.length > MAX_FILE_BYTES) {
            throw new IOException("it is larger than 16 MiB");
        }
        return BLOCK.matcher(new String(bytes, ISO_8859_1))
                .results()
                .map(block -> new PemBlock(block.group(1), block.group(2)))
                .toList();
    }

    Optional<String> header(String name) {
        return body.lines()
                .map(String::strip)
                .filter(line -> line.startsWith(name + ":"))
                .map(line -> line.substring(name.length() + 1).strip())
                .findFirst();
    }

    /** @throws IllegalArgumentException if it is not Base64 */
    byte[] decode() {
        return Base64.getMimeDecoder()
                .decode(body.lines().filter(line -> !line.contains(":")).collect(Collectors.joining()));
    }
}
