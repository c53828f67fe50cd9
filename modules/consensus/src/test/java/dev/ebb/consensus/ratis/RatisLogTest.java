package dev.ebb.consensus.ratis;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.ConnectException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.Test;

class RatisLogTest {
    private final List<String> lines = new ArrayList<>();
    private final RatisLog log = new RatisLog(lines::add);

    @Test
    void aPeerThatIsDownTakesOneLineAMinuteAndHidesNoOtherPeer() {
        for (int second = 0; second <= RatisLog.QUIET_TIME.toSeconds(); second++) {
            warn(second, "a:1@" + Peers.GROUP + "->b:2-Appender: try " + second + "\n  has failed");
        }
        warn(61, "a:1->c:3-Appender has failed");

        assertThat(lines)
                .containsExactly(
                        "Ratis: a:1->b:2-Appender: try 0 has failed: java.net.ConnectException: refused",
                        "Ratis: a:1->b:2-Appender: try 60 has failed: java.net.ConnectException: refused"
                                + " (and 59 like it since the last)",
                        "Ratis: a:1->c:3-Appender has failed: java.net.ConnectException: refused");
    }

    @Test
    void requestsToOnePeerCountAsRepeatsWhateverTheirNumbers() {
        warn(0, "Failed request a:1->b:2#173-t2,previous=(t:2, i:428)");
        warn(1, "Failed request a:1->b:2#174-t2,previous=(t:2, i:429)");

        assertThat(lines).hasSize(1);
    }

    @Test
    void aMessageThatQuotesAnEntryIsCutShort() {
        warn(0, "x".repeat(1 << 20));

        assertThat(lines).singleElement().asString().hasSizeLessThan(500).endsWith("refused");
    }

    private void warn(int second, String message) {
        LogRecord record = new LogRecord(Level.WARNING, message);
        record.setSourceMethodName("onError");
        record.setInstant(Instant.ofEpochSecond(second));
        record.setThrown(new IOException("a wrapper", new ConnectException("refused")));
        log.publish(record);
    }
}
