package dev.ebb.resp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.bytes.Slice;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplyReaderTest {
    private static final String EVERY_SHAPE =
            "*12;+OK;-ERR no;:-1;$2;;;$-1;_;#t;,1.5;(12;=6;txt:hi;|1;+a;+b;%1;+k;~0;>1;!1;E;";

    @Test
    void everyShapeIsDecodedAndAttributesAreSkipped() throws IOException {
        Reply emptySet = new Reply.Aggregate(Reply.Shape.SET, List.of());
        assertThat(read(EVERY_SHAPE).items())
                .containsExactly(
                        Reply.ok(),
                        new Reply.Failure("ERR no"),
                        Reply.integer(-1),
                        Reply.bulk("\r\n"),
                        Reply.nil(),
                        Reply.nil(),
                        new Reply.Bool(true),
                        new Reply.Real("1.5"),
                        new Reply.BigNumber("12"),
                        new Reply.Verbatim("txt", Slice.of("hi")),
                        new Reply.Aggregate(Reply.Shape.MAP, List.of(new Reply.Status("k"), emptySet)),
                        new Reply.Aggregate(Reply.Shape.PUSH, List.of(new Reply.Failure("E"))));
    }

    @Test
    void aReplyCutShortIsAClosedConnection() {
        for (int length = 0; length < EVERY_SHAPE.length(); length++) {
            String cut = EVERY_SHAPE.substring(0, length);
            assertThatThrownBy(() -> read(cut)).hasMessage("the server closed the connection");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"HTTP/1.1 400;", ":x;", "$1;ab;", "=1;a;"})
    void otherBytesAreNotResp(String bytes) {
        assertThatThrownBy(() -> read(bytes)).hasMessageStartingWith("the reply is not RESP");
    }

    @Test
    void endlessNestingIsRefused() {
        assertThatThrownBy(() -> read("*1;".repeat(600))).hasMessageContaining("nested more than 512");
    }

    private static Reply read(String bytes) throws IOException {
        return new ReplyReader(
                        new ByteArrayInputStream(bytes.replace(";", "\r\n").getBytes(UTF_8)))
                .read();
    }
}
