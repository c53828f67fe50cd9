package dev.ebb.resp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Statistics;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RequestReaderTest {
    private static final String STREAM = "*3\r\n$3\r\nSET\r\n$0\r\n\r\n$12\r\nline\r\n$1\r\n*2\r\n"
            + "PING\n" + "\r\n" + "*0\r\n" + "*-1\r\n" + "  echo \"a b\" 'c'\r\n"
            + "*1\r\n$100\r\n" + "x".repeat(100) + "\r\n" + "*10\r\n" + "$1\r\ny\r\n".repeat(10);
    private static final List<String> REQUESTS = List.of(
            "SET \"\" \"line\\r\\n$1\\r\\n*2\"",
            "PING",
            "",
            "",
            "",
            "echo \"a b\" c",
            "x".repeat(100),
            "y y y y y y y y y y");

    /** Its chunks are tiny, so that requests straddle them. */
    private final ChunkPool pool = new ChunkPool(
            MemorySource.SYSTEM, () -> 0, new Directives((name, least, usual) -> least), new Statistics());

    private final RequestReader reader = new RequestReader(new ByteChain(pool, Purpose.REQUESTS));

    @Test
    void everySplitIntoThreeReadsGivesTheSameRequests() {
        for (int one = 0; one <= STREAM.length(); one++) {
            for (int two = one; two <= STREAM.length(); two++) {
                assertThat(read(STREAM.substring(0, one), STREAM.substring(one, two), STREAM.substring(two)))
                        .isEqualTo(REQUESTS);
            }
        }
    }

    @Test
    void oneByteAtATimeGivesTheSameRequests() {
        assertThat(read(STREAM.split(""))).isEqualTo(REQUESTS);
        assertThat(reader.position()).isEqualTo(STREAM.length());
        assertThat(reader.pendingBytes()).isZero();
    }

    @Test
    void requestsReadAheadComeAgainUntilTheyAreConsumed() {
        reader.input().append("A\r\n*1\r\n$1\r\nB\r\n*2\r\n$1\r\nC\r\n");
        Request first = new Request();
        Request second = new Request();
        assertThat(reader.next(first) && reader.next(second)).isTrue();
        assertThat(reader.next(new Request())).isFalse();
        reader.consume(first);
        reader.rewind();
        assertThat(reader.next(first)).isTrue();
        assertThat(first).hasToString("B");
        assertThat(read("$1\r\nD\r\n")).containsExactly("B", "C D");
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET k\r\n", "*2\r\n$3\r\nGET\r\n$1\r\nk\r\n"})
    void aRequestIsPassedOnAsAnArrayAndItsCopyOutlivesTheBuffer(String bytes) {
        Request request = new Request();
        reader.input().append(bytes);
        reader.next(request);
        RespWriter writer = RespWriter.standalone();
        request.writeTo(writer);
        assertThat(writer.bytes()).hasToString("*2\r\n$3\r\nGET\r\n$1\r\nk\r\n");

        Request copy = request.copy();
        reader.consume(request);
        reader.input().append("z".repeat(30));
        assertThat(copy).hasToString("GET k");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        *x;                | invalid multibulk length
        *;                 | invalid multibulk length
        *01;               | invalid multibulk length
        *2147483648;       | invalid multibulk length
        *1;$-1;            | invalid bulk length
        *1;$1x;            | invalid bulk length
        *1;$2147483648;    | invalid bulk length
        *1;:1;             | expected '$', got ':'
        *1;$1;ab;          | invalid CRLF in request
        get "k;            | unbalanced quotes in request
        """)
    void badBytesAreRefusedAfterTheRequestsBeforeThem(String bytes, String problem) {
        assertThatThrownBy(() -> read(("PING;" + bytes).replace(";", "\r\n").split("")))
                .hasMessage("Protocol error: " + problem);
        assertThat(reader.position()).isEqualTo("PING\r\n".length());
        assertThatThrownBy(() -> read("")).hasMessage("Protocol error: " + problem);
    }

    @ParameterizedTest
    @CsvSource({"'',inline request", "*,mbulk count string", "*1;$,bulk count string"})
    void anOverlongLineIsRefusedEvenIfItsEndHasArrived(String start, String what) {
        assertThatThrownBy(() -> read(start.replace(";", "\r\n") + "1".repeat(64 * 1024 + 1) + "\r\n"))
                .hasMessage("Protocol error: too big " + what);
    }

    @ParameterizedTest
    @CsvSource({"*11;,multibulk", "*1;$16385;,bulk"})
    void aStrangerMayDeclareOnlyLittle(String bytes, String what) {
        reader.limits(RequestLimits.UNAUTHENTICATED);
        assertThatThrownBy(() -> read(bytes.replace(";", "\r\n")))
                .hasMessage("Protocol error: unauthenticated " + what + " length");
    }

    @Test
    void aBulkMayReachItsLimitButNotPassIt() {
        reader.limits(RequestLimits.ofBulk(3));
        assertThat(read("*1\r\n$3\r\nabc\r\n")).containsExactly("abc");
        assertThatThrownBy(() -> read("*1\r\n$4\r\n")).hasMessage("Protocol error: invalid bulk length");
    }

    @Test
    void declaredLengthsAllocateNothing() {
        assertThat(read("*2147483647\r\n$2147483647\r\n", "abc")).isEmpty();
        assertThat(reader.input().heldBytes()).isLessThan(1024);
    }

    @Test
    void requestsReadAheadStayGoodWhileLaterOnesAreGathered() {
        String stream = STREAM.repeat(50);
        stream.chars().forEach(reader.input()::append);
        List<Request> requests = new ArrayList<>();
        for (Request request = new Request(); reader.next(request); request = new Request()) {
            requests.add(request);
        }
        for (int i = 0; i < 50 * REQUESTS.size(); i++) {
            assertThat(requests.get(i)).hasToString(REQUESTS.get(i % REQUESTS.size()));
        }
        reader.consume(requests.get(requests.size() - 1));
        reader.discardConsumed();
        assertThat(pool.usedBytes()).isZero();
    }

    @Test
    void aQueueGivesBackItsRequestsAsOftenAsItIsAsked() {
        RequestQueue queue = new RequestQueue(new ByteChain(pool, Purpose.REQUESTS));
        reader.input().append(STREAM + "*1\r\n$9000\r\n" + "z".repeat(9000) + "\r\n");
        for (Request request = new Request(); reader.next(request); ) {
            queue.add(request);
        }
        reader.clear();

        for (int round = 0; round < 2; round++) {
            List<String> requests = new ArrayList<>();
            queue.forEach(request -> requests.add(request.toString()));
            assertThat(requests).startsWith(REQUESTS.toArray(String[]::new)).endsWith("z".repeat(9000));
        }
        queue.clear();
        assertThat(pool.usedBytes()).isZero();
    }

    private List<String> read(String... reads) {
        List<String> requests = new ArrayList<>();
        for (String bytes : reads) {
            reader.input().append(bytes);
            for (Request request = new Request(); reader.next(request); reader.consume(request)) {
                requests.add(request.toString());
            }
        }
        return requests;
    }
}
