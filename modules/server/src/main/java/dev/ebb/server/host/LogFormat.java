package dev.ebb.server.host;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.settings.Syntaxes;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.logging.Formatter;
import java.util.logging.LogRecord;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One line for each record, whatever a client managed to put into it: time, process id, level, message. */
final class LogFormat extends Formatter {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    private final long processId = ProcessHandle.current().pid();

    @Override
    public String format(LogRecord record) {
        StringWriter message = new StringWriter().append(formatMessage(record));
        if (record.getThrown() != null) {
            record.getThrown().printStackTrace(new PrintWriter(message.append(": ")));
        }
        String escaped = CONTROL.matcher(message.toString()).replaceAll(control -> escape(control.group()));
        String level = Syntaxes.spell(LogLevel.of(record.getLevel()));
        return TIME.format(record.getInstant()) + " " + processId + " " + level + " " + escaped + "\n";
    }

    private static String escape(String control) {
        String quoted = Words.quote(Slice.of(control));
        return Matcher.quoteReplacement(quoted.substring(1, quoted.length() - 1));
    }
}
