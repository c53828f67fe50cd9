package dev.ebb.server.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Instant;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.Test;

class LogFormatTest {
    @Test
    void controlCharactersCannotStartALineOrSteerATerminal() {
        LogRecord record = new LogRecord(Level.INFO, "café {0} $1\r\nforged\u001b[2J\u2028");
        record.setInstant(Instant.ofEpochMilli(1_500));

        assertThat(new LogFormat().format(record))
                .isEqualTo("1970-01-01T00:00:01.500Z " + ProcessHandle.current().pid()
                        + " notice café {0} $1\\r\\nforged\\x1b[2J\\xe2\\x80\\xa8\n");
    }

    @Test
    void anExceptionStaysOnItsRecordsLine() {
        LogRecord record = new LogRecord(Level.SEVERE, "failed");
        record.setThrown(new IOException("disk"));

        assertThat(new LogFormat().format(record))
                .hasLineCount(1)
                .contains(" warning failed: java.io.IOException: disk\\n\\tat ");
    }
}
