package dev.ebb.resp;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** Decodes RESP2 and RESP3 replies from a stream, which should be buffered. Attributes are skipped. */
public final class ReplyReader {
    private static final int FORMAT_BYTES = "txt:".length();

    private static final int MAX_DEPTH = 512;

    private final InputStream input;

    public ReplyReader(InputStream input) {
        this.input = input;
    }

    public Reply read() throws IOException {
        return read(0);
    }

    private Reply read(int depth) throws IOException {
        if (depth > MAX_DEPTH) {
            throw new IOException("the reply is nested more than " + MAX_DEPTH + " deep");
        }
        int mark = readByte();
        String line = readLine();
        return switch (mark) {
            case '+' -> new Reply.Status(line);
            case '-' -> new Reply.Failure(line);
            case ':' -> Reply.integer(number(line));
            case '_' -> Reply.nil();
            case '#' -> new Reply.Bool(line.equals("t"));
            case ',' -> new Reply.Real(line);
            case '(' -> new Reply.BigNumber(line);
            case '$' -> number(line) < 0 ? Reply.nil() : new Reply.Bulk(readBulk(line));
            case '!' -> new Reply.Failure(readBulk(line).toString());
            case '=' -> verbatim(readBulk(line));
            case '*' -> number(line) < 0 ? Reply.nil() : readAggregate(Reply.Shape.ARRAY, number(line), depth);
            case '~' -> readAggregate(Reply.Shape.SET, number(line), depth);
            case '>' -> readAggregate(Reply.Shape.PUSH, number(line), depth);
            case '%' -> readAggregate(Reply.Shape.MAP, 2 * number(line), depth);
            case '|' -> {
                readAggregate(Reply.Shape.MAP, 2 * number(line), depth);
                yield read(depth + 1);
            }
            default -> throw notResp((char) mark + line);
        };
    }

    private static Reply verbatim(Slice bytes) throws IOException {
        if (bytes.length() < FORMAT_BYTES) {
            throw notResp(bytes.toString());
        }
        return new Reply.Verbatim(
                bytes.part(0, FORMAT_BYTES - 1).toString(), bytes.part(FORMAT_BYTES, bytes.length() - FORMAT_BYTES));
    }

    private Reply readAggregate(Reply.Shape shape, long count, int depth) throws IOException {
        List<Reply> items = new ArrayList<>();
        while (items.size() < count) {
            items.add(read(depth + 1));
        }
        return new Reply.Aggregate(shape, items);
    }

    private Slice readBulk(String header) throws IOException {
        long length = number(header);
        if (length < 0 || length > Integer.MAX_VALUE) {
            throw notResp(header);
        }
        byte[] bytes = input.readNBytes((int) length);
        String rest = readLine();
        if (!rest.isEmpty()) {
            throw notResp(rest);
        }
        return Slice.of(bytes);
    }

    private String readLine() throws IOException {
        ByteSink line = new ByteSink();
        for (int next = readByte(); next != '\r'; next = readByte()) {
            line.append(next);
        }
        readByte();
        return line.view().toString();
    }

    private int readByte() throws IOException {
        int next = input.read();
        if (next < 0) {
            throw new EOFException("the server closed the connection");
        }
        return next;
    }

    private static long number(String line) throws IOException {
        try {
            return Long.parseLong(line);
        } catch (NumberFormatException e) {
            throw notResp(line);
        }
    }

    private static IOException notResp(String line) {
        return new IOException("the reply is not RESP: " + Words.quote(Slice.of(line)));
    }
}
