package dev.ebb.resp;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Doubles;
import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Encodes replies and commands. A RESP3 shape falls back to its RESP2 form until {@link #protocol(int)} says 3. */
public final class RespWriter extends ByteSink {
    private static final byte[] OK = "+OK\r\n".getBytes(US_ASCII);

    private static final int FORMAT_BYTES = 3;

    private boolean resp3;

    public void protocol(int version) {
        resp3 = version == 3;
    }

    public int protocol() {
        return resp3 ? 3 : 2;
    }

    public boolean isResp3() {
        return resp3;
    }

    public void ok() {
        append(OK);
    }

    public void status(String text) {
        line('+', text);
    }

    /** The message starts with its code, such as {@code ERR}. */
    public void error(String message) {
        line('-', message);
    }

    public void integer(long number) {
        header(':', number);
    }

    /** The integer 1 or 0, in both protocols. */
    public void flag(boolean isSet) {
        integer(isSet ? 1 : 0);
    }

    public void bool(boolean truth) {
        if (resp3) {
            line('#', truth ? "t" : "f");
        } else {
            flag(truth);
        }
    }

    public void bulk(Slice bytes) {
        header('$', bytes.length());
        append(bytes);
        endLine();
    }

    public void bulk(String text) {
        bulk(Slice.of(text));
    }

    public void bulk(long number) {
        header('$', Numbers.width(number));
        appendDecimal(number);
        endLine();
    }

    public void bulkOrNil(@Nullable Slice bytes) {
        if (bytes == null) {
            nil();
        } else {
            bulk(bytes);
        }
    }

    public void real(double number) {
        // Most scores are whole, and need no String on the way.
        boolean isWhole = Doubles.isPlainInteger(number);
        if (isWhole && resp3) {
            header(',', (long) number);
        } else if (isWhole) {
            bulk((long) number);
        } else if (resp3) {
            line(',', Doubles.format(number));
        } else {
            bulk(Doubles.format(number));
        }
    }

    /** Text for people, which a client prints as it is. */
    public void verbatim(String text) {
        verbatim(Slice.of("txt"), Slice.of(text));
    }

    /** The format is cut or padded to three bytes. */
    public void verbatim(Slice format, Slice text) {
        if (!resp3) {
            bulk(text);
            return;
        }
        header('=', FORMAT_BYTES + 1L + text.length());
        for (int i = 0; i < FORMAT_BYTES; i++) {
            append(i < format.length() ? format.byteAt(i) : ' ');
        }
        append(':');
        append(text);
        endLine();
    }

    public void bigNumber(String digits) {
        if (resp3) {
            line('(', digits);
        } else {
            bulk(oneLine(digits));
        }
    }

    public void nil() {
        nil('$');
    }

    public void nilArray() {
        nil('*');
    }

    public void array(long count) {
        header('*', count);
    }

    public void map(long pairs) {
        header(resp3 ? '%' : '*', resp3 ? pairs : 2 * pairs);
    }

    public void set(long count) {
        header(resp3 ? '~' : '*', count);
    }

    public void push(long count) {
        header(resp3 ? '>' : '*', count);
    }

    /** An array of bulk strings, which is also how a command is sent. */
    public void strings(Collection<String> words) {
        array(words.size());
        words.forEach(this::bulk);
    }

    public void bulks(Collection<Slice> words) {
        array(words.size());
        words.forEach(this::bulk);
    }

    /** Makes an array of the elements written since {@link #size()} was {@code start}. */
    public void arrayFrom(int start, long count) {
        insertHeader(start, '*', count);
    }

    public void mapFrom(int start, long pairs) {
        insertHeader(start, resp3 ? '%' : '*', resp3 ? pairs : 2 * pairs);
    }

    private void insertHeader(int start, char mark, long count) {
        insert(start, (mark + Long.toString(count) + "\r\n").getBytes(US_ASCII));
    }

    private void nil(char resp2Mark) {
        if (resp3) {
            append('_');
            endLine();
        } else {
            header(resp2Mark, -1);
        }
    }

    private void header(char mark, long number) {
        int width = Numbers.width(number);
        int at = claim(width + 3);
        byte[] bytes = array();
        int end = at + 1 + width;
        bytes[at] = (byte) mark;
        Numbers.write(number, bytes, end);
        bytes[end] = '\r';
        bytes[end + 1] = '\n';
    }

    /** Text may quote a client's words, and a line break in them would forge a second reply. */
    private void line(char mark, String text) {
        append(mark);
        append(oneLine(text));
        endLine();
    }

    private static String oneLine(String text) {
        return text.replace('\r', ' ').replace('\n', ' ');
    }

    private void endLine() {
        int at = claim(2);
        byte[] bytes = array();
        bytes[at] = '\r';
        bytes[at + 1] = '\n';
    }
}
