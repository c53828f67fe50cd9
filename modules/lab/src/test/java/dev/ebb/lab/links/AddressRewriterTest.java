package dev.ebb.lab.links;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddressRewriterTest {
    private static final Map<Integer, Integer> PORTS = Map.of(11_000, 22_000);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-MOVED 11000 127.0.0.1:PORT\r\n",
                "*2\r\n$9\r\n127.0.0.1\r\n$5\r\nPORT\r\n",
                ":0\r\n:11000\r\n*3\r\n$9\r\n127.0.0.1\r\n:PORT\r\n",
                "$4\r\nport\r\n:PORT\r\n$2\r\nip\r\n",
                "$4\r\nport\r\n$5\r\nPORT\r\n$11\r\nmaster-port\r\n$5\r\nPORT\r\n",
                "$35\r\nebb 127.0.0.1 PORT 127.0.0.1 PORT\r\n",
                "07c3 127.0.0.1:PORT@21000 master\n",
                "slave0:ip=127.0.0.1,port=PORT,offset=11000\r\nmaster_port:PORT\r\n",
                ":11000\r\n$5\r\n11000\r\n+127.0.0.1:110001 127.0.0.1:11001 12345678901234567890\r\n"
            })
    void onlyAServersPortIsReplacedWhereverTheStreamIsSplit(String reply) {
        String sent = reply.replace("PORT", "11000");
        String expected = reply.replace("PORT", "22000");

        for (int split = 0; split <= sent.length(); split++) {
            var rewriter = new AddressRewriter(PORTS);
            assertThat(rewriter.rewrite(sent.substring(0, split)) + rewriter.rewrite(sent.substring(split)))
                    .isEqualTo(expected);
        }
        var rewriter = new AddressRewriter(PORTS);
        assertThat(sent.chars()
                        .mapToObj(Character::toString)
                        .map(rewriter::rewrite)
                        .collect(Collectors.joining()))
                .isEqualTo(expected);
    }
}
