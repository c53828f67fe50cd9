package dev.ebb.scripting.run;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Doubles;
import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.resp.RespWriter;
import dev.ebb.scripting.vm.Abort;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.ScriptError;
import dev.ebb.scripting.vm.ScriptTable;
import dev.ebb.scripting.vm.Strings;
import java.util.function.Supplier;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;

/** Turns the reply of a script's command into Lua values. The server wrote it, so it is well formed. */
final class ReplyToLua {
    private static final int FORMAT_BYTES = 3;

    private final Meter meter;
    private final RespWriter reply;
    private final Slice line = new Slice();
    private final ByteSink text = new ByteSink();
    private final Slice piece = new Slice();
    private int at;

    ReplyToLua(Meter meter, RespWriter reply) {
        this.meter = meter;
        this.reply = reply;
    }

    /** Empties the reply. */
    LuaValue take() {
        try {
            if (!reply.isWhole()) {
                throw new Abort(
                        reply.state() == RespWriter.State.PAST_LIMIT
                                ? "OOM the script needs more memory than lua-memory-limit allows"
                                : "OOM there is no memory for the reply of a script's command");
            }
            at = 0;
            piece.wrap(piece, 0, 0);
            return read();
        } finally {
            reply.clear();
        }
    }

    private LuaValue read() {
        meter.hold(Meter.SLOT_BYTES);
        byte type = readLine();
        return switch (type) {
            case ':' -> LuaValue.valueOf((double) Numbers.parseOrMin(line));
            case '$' -> count() < 0 ? LuaValue.FALSE : bulk(count());
            case '*' -> count() < 0 ? LuaValue.FALSE : array(count());
            case '+' -> Fields.table(Fields.OK, Strings.of(line));
            case '-' -> Fields.table(Fields.ERR, Strings.of(line));
            case '_' -> LuaValue.NIL;
            case '#' -> LuaValue.valueOf(line.is("t"));
            case ',' -> Fields.table(Fields.DOUBLE, LuaValue.valueOf(Doubles.parse(line)));
            case '(' -> Fields.table(Fields.BIG_NUMBER, Strings.of(line));
            case '=' -> Fields.table(Fields.VERBATIM, verbatim(bulk(count())));
            case '%' -> Fields.table(Fields.MAP, keyed(count(), this::read));
            case '~' -> Fields.table(Fields.SET, keyed(count(), () -> LuaValue.TRUE));
            default -> throw ScriptError.of("a script cannot take a reply of type '" + (char) type + "'");
        };
    }

    private byte readLine() {
        byte type = readByte();
        int end = at;
        while (end < piece.length() && piece.byteAt(end) != '\r') {
            end++;
        }
        if (end + 1 < piece.length()) {
            line.wrap(piece, at, end - at);
            at = end + 2;
            return type;
        }
        // The line goes on in the next piece.
        text.clear();
        for (byte next = readByte(); next != '\r'; next = readByte()) {
            text.append(next);
        }
        readByte();
        line.wrap(text.array(), 0, text.size());
        return type;
    }

    private byte readByte() {
        if (at == piece.length()) {
            nextPiece();
        }
        return piece.byteAt(at++);
    }

    /** What has been read is given back on the way, so a long reply is never held twice. */
    private void nextPiece() {
        reply.bytes().removeFirst(at);
        reply.bytes().piece(0, Integer.MAX_VALUE, piece);
        at = 0;
    }

    private int count() {
        return (int) Numbers.parseOrMin(line);
    }

    private LuaString bulk(int length) {
        meter.hold(length);
        byte[] bytes = new byte[length];
        for (int done = 0; done < length; done += line.length()) {
            if (at == piece.length()) {
                nextPiece();
            }
            line.wrap(piece, at, Math.min(length - done, piece.length() - at)).copyTo(bytes, done);
            at += line.length();
        }
        readByte();
        readByte();
        return LuaString.valueUsing(bytes);
    }

    private LuaTable array(int count) {
        LuaTable table = new ScriptTable(count, 0);
        for (int i = 1; i <= count; i++) {
            table.rawset(i, read());
        }
        return table;
    }

    private LuaTable keyed(int count, Supplier<LuaValue> value) {
        LuaTable table = new ScriptTable();
        for (int i = 0; i < count; i++) {
            table.set(read(), value.get());
        }
        return table;
    }

    private static LuaTable verbatim(LuaString text) {
        LuaTable table = Fields.table(Fields.FORMAT, text.substring(0, FORMAT_BYTES));
        table.rawset(Fields.STRING, text.substring(FORMAT_BYTES + 1, text.length()));
        return table;
    }
}
