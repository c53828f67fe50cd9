package dev.ebb.aof.recovery;

import static dev.ebb.aof.recovery.FileCursor.END;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Steps over the items of a log, and checks each byte against the grammar as it comes. It keeps no command, so a
 * damaged length costs no memory.
 *
 * <pre>
 * command   * count \r\n, and for each word: $ length \r\n bytes \r\n
 * comment   # text \n
 * </pre>
 */
final class LogSyntax {
    enum Item {
        COMMAND,
        COMMENT,
        /** The file ends inside the item, and every byte until then could be the start of a valid one. */
        INCOMPLETE,
        MALFORMED
    }

    private static final int MAX_COMMENT_BYTES = 64 * 1024;
    private static final int MAX_NAME_BYTES = 256;

    /** The comments that Ebb and Redis write. No other can have been cut short by a crash. */
    private static final Pattern SERVER_COMMENT =
            Pattern.compile("(#EBB( (?!check=)\\w+=\\p{Graph}+)*+ check=\\d+|#SET \\S+ \\S+|#TS:\\d+)\r\n");

    private final ByteSink comment = new ByteSink();
    private final ByteSink name = new ByteSink();
    private final FileCursor cursor;
    private Item failure = Item.MALFORMED;
    private String problem = "";
    private long number;

    LogSyntax(FileCursor cursor) {
        this.cursor = cursor;
    }

    /** Moves the cursor past the next item. Where that is not whole, the cursor stops anywhere inside it. */
    Item skipItem() throws IOException {
        if (cursor.peek() == '#') {
            return readComment() ? Item.COMMENT : failure;
        }
        return skipCommand() ? Item.COMMAND : failure;
    }

    /** The name of the last command, in lower case. */
    String commandName() {
        return name.view().keyword();
    }

    /** The last comment, with its line end. */
    ByteSink comment() {
        return comment;
    }

    String commentText() {
        return new String(comment.array(), 0, comment.size(), StandardCharsets.ISO_8859_1);
    }

    /** What was wrong with the last malformed item. */
    String problem() {
        return problem;
    }

    private boolean readComment() throws IOException {
        comment.clear();
        for (int next = cursor.read(); next != END && comment.size() < MAX_COMMENT_BYTES; next = cursor.read()) {
            comment.append(next);
            if (next == '\n') {
                return true;
            }
        }
        Matcher known = SERVER_COMMENT.matcher(commentText());
        boolean isCutShort = cursor.remaining() == 0 && !known.matches() && known.hitEnd();
        return isCutShort ? incomplete() : malformed("a comment has no line end");
    }

    private boolean skipCommand() throws IOException {
        if (!expect('*', "a command") || !readNumber()) {
            return false;
        }
        long words = number;
        if (words == 0) {
            return malformed("a command has no words");
        }
        for (long word = 0; word < words; word++) {
            boolean isWhole = expect('$', "a word")
                    && readNumber()
                    && (word == 0 ? skipName(number) : skipBytes(number))
                    && expectLineEnd();
            if (!isWhole) {
                return false;
            }
        }
        return true;
    }

    private boolean skipName(long length) throws IOException {
        if (length == 0 || length > MAX_NAME_BYTES) {
            return malformed("a command's name is " + length + " bytes long");
        }
        name.clear();
        for (int i = 0; i < length; i++) {
            int next = cursor.read();
            name.append(next);
            if (next <= ' ' || next > '~' || next == '#') {
                return unexpected(next, "a command's name");
            }
        }
        return true;
    }

    private boolean skipBytes(long count) throws IOException {
        if (count > cursor.remaining()) {
            return incomplete();
        }
        cursor.moveTo(cursor.position() + count);
        return true;
    }

    /** Reads a count or a length, and its line end, into {@link #number}. */
    private boolean readNumber() throws IOException {
        int first = cursor.read();
        if (!isDigit(first)) {
            return unexpected(first, "a length");
        }
        number = Character.digit(first, 10);
        while (number > 0 && isDigit(cursor.peek())) {
            number = 10 * number + cursor.read() - '0';
            if (number > Integer.MAX_VALUE) {
                return malformed("a length is too large");
            }
        }
        return expectLineEnd();
    }

    private boolean expectLineEnd() throws IOException {
        return expect('\r', "the line end \\r\\n") && expect('\n', "the line end \\r\\n");
    }

    private boolean expect(char wanted, String what) throws IOException {
        int found = cursor.read();
        return found == wanted || unexpected(found, what);
    }

    private boolean unexpected(int found, String what) {
        return found == END
                ? incomplete()
                : malformed("expected " + what + ", and found " + Words.quote(Slice.of(new byte[] {(byte) found})));
    }

    private boolean incomplete() {
        failure = Item.INCOMPLETE;
        return false;
    }

    private boolean malformed(String why) {
        failure = Item.MALFORMED;
        problem = why;
        return false;
    }

    private static boolean isDigit(int character) {
        return character >= '0' && character <= '9';
    }
}
