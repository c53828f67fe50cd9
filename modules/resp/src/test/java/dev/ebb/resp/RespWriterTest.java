package dev.ebb.resp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RespWriterTest {
    @Test
    void plainRepliesAreTheSameInBothProtocols() {
        assertWrites(RespWriter::ok, "+OK;");
        assertWrites(writer -> writer.integer(Long.MIN_VALUE), ":-9223372036854775808;");
        assertWrites(writer -> writer.flag(true), ":1;");
        assertWrites(writer -> writer.bulk(-10), "$3;-10;");
        assertWrites(writer -> writer.strings(List.of("", "é")), "*2;$0;;$2;é;");
    }

    @Test
    void newShapesFallBackToOldOnes() {
        assertWrites(writer -> writer.bulkOrNil(null), "$-1;", "_;");
        assertWrites(RespWriter::nilArray, "*-1;", "_;");
        assertWrites(writer -> writer.bool(false), ":0;", "#f;");
        assertWrites(writer -> writer.real(1.5), "$3;1.5;", ",1.5;");
        assertWrites(writer -> writer.verbatim("hi"), "$2;hi;", "=6;txt:hi;");
        assertWrites(writer -> writer.map(5), "*10;", "%5;");
        assertWrites(writer -> writer.set(2), "*2;", "~2;");
        assertWrites(writer -> writer.push(3), "*3;", ">3;");
    }

    @Test
    void aHeaderCanFollowItsElements() {
        assertWrites(
                writer -> {
                    writer.ok();
                    long start = writer.size();
                    writer.integer(1);
                    writer.integer(2);
                    writer.mapFrom(start, 1);
                    writer.arrayFrom(start, 1);
                },
                "+OK;*1;*2;:1;:2;",
                "+OK;*1;%1;:1;:2;");
    }

    @Test
    void aLineBreakInAnErrorCannotForgeAReply() {
        assertWrites(writer -> writer.error("ERR no 'a\r\n+OK'"), "-ERR no 'a  +OK';");
    }

    @Test
    void numbersOfEveryWidthAreSpelledRight() {
        for (long number = 1; number > 0 && number < Long.MAX_VALUE / 10; number *= 10) {
            for (long near : List.of(number - 1, number, -number)) {
                assertWrites(writer -> writer.integer(near), ":" + near + ";");
                assertWrites(
                        writer -> writer.bulk(near), "$" + Long.toString(near).length() + ";" + near + ";");
            }
        }
    }

    @Test
    void aWriterPastItsLimitStopsGrowingAndCanGoBackToWhereItWasWhole() {
        ByteChain bytes = new ByteChain(ChunkPool.standalone(), Purpose.REPLIES);
        RespWriter writer = new RespWriter(bytes, count -> bytes.size() + count < 100_000);
        writer.ok();
        IntStream.range(0, 1000).forEach(i -> writer.bulk("x".repeat(10_000)));
        assertThat(writer.state()).isEqualTo(RespWriter.State.PAST_LIMIT);
        assertThat(bytes.heldBytes()).isLessThan(400_000);

        writer.recoverAt("+OK\r\n".length());
        writer.integer(1);
        assertThat(writer.isWhole()).isTrue();
        assertThat(bytes).hasToString("+OK\r\n:1\r\n");
    }

    @Test
    void aWriterThatIsClosedInTheMiddleOfAReplyIgnoresTheRest() {
        RespWriter writer = RespWriter.standalone();
        writer.ok();
        long start = writer.size();
        writer.close();
        writer.integer(1);
        writer.arrayFrom(start, 1);
        writer.truncate(start);
        assertThat(writer.bytes().heldBytes()).isZero();
    }

    private static void assertWrites(Consumer<RespWriter> reply, String both) {
        assertWrites(reply, both, both);
    }

    private static void assertWrites(Consumer<RespWriter> reply, String resp2, String resp3) {
        for (int protocol = 2; protocol <= 3; protocol++) {
            RespWriter writer = RespWriter.standalone();
            writer.protocol(protocol);
            reply.accept(writer);
            assertThat(writer.bytes()).hasToString((protocol == 2 ? resp2 : resp3).replace(";", "\r\n"));
        }
    }
}
