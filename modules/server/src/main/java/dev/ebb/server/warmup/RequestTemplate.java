package dev.ebb.server.warmup;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.stream.IntStream;

/** Requests that are encoded once, and then sent again and again with another number in them. */
final class RequestTemplate {
    private static final int DIGITS = 6;

    private final byte[] encoded;
    private final int[] numberEnds;
    private final int requestCount;

    /** Each request is words with spaces between them. A {@code #} stands for the number. */
    RequestTemplate(String... requests) {
        StringBuilder resp = new StringBuilder();
        for (String request : requests) {
            String[] words = request.replace("#", "0".repeat(DIGITS - 1) + "#").split(" ", -1);
            resp.append('*').append(words.length).append("\r\n");
            for (String word : words) {
                resp.append('$')
                        .append(word.length())
                        .append("\r\n")
                        .append(word)
                        .append("\r\n");
            }
        }
        encoded = resp.toString().replace('#', '0').getBytes(US_ASCII);
        numberEnds = IntStream.range(0, encoded.length)
                .filter(at -> resp.charAt(at) == '#')
                .toArray();
        requestCount = requests.length;
    }

    int requestCount() {
        return requestCount;
    }

    int bytes() {
        return encoded.length;
    }

    /** @param number has at most six digits */
    void write(int number, byte[] target, int to) {
        System.arraycopy(encoded, 0, target, to, encoded.length);
        for (int end : numberEnds) {
            for (int left = number, at = to + end; left > 0; left /= 10, at--) {
                target[at] = (byte) ('0' + left % 10);
            }
        }
    }
}
