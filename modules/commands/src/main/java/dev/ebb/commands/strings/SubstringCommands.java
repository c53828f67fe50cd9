package dev.ebb.commands.strings;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.INSERT;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.RW;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.types.StringValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parts of strings. */
public final class SubstringCommands {
    private static final KeyEvent APPEND = new KeyEvent("append", KeyEvent.Category.STRING);
    private static final KeyEvent SETRANGE = new KeyEvent("setrange", KeyEvent.Category.STRING);

    private SubstringCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                Command.of("STRLEN key")
                        .summary("Returns a string's length in bytes.")
                        .flags(READONLY, FAST)
                        .keys(Keys.at(1, RO))
                        .handler(SubstringCommands::strlen),
                Command.of("APPEND key value")
                        .summary("Adds to the end of a string, or creates it.")
                        .flags(WRITE, DENYOOM, FAST)
                        .keys(Keys.at(1, RW, INSERT))
                        .handler(SubstringCommands::append),
                Command.of("GETRANGE key start end")
                        .summary("Returns the bytes between two offsets, both included.")
                        .flags(READONLY)
                        .keys(Keys.at(1, RO, ACCESS))
                        .handler(SubstringCommands::getrange),
                Command.of("SUBSTR key start end")
                        .summary("An older name for GETRANGE.")
                        .flags(READONLY)
                        .keys(Keys.at(1, RO, ACCESS))
                        .handler(SubstringCommands::getrange),
                Command.of("SETRANGE key offset value")
                        .summary("Overwrites part of a string, padding it with zeros if it is too short.")
                        .flags(WRITE, DENYOOM)
                        .keys(Keys.at(1, RW, UPDATE))
                        .handler(SubstringCommands::setrange));
    }

    private static void strlen(Call call) {
        call.reply().integer(lengthOf(call.find(1, StringValue.TYPE)));
    }

    private static void append(Call call) {
        StringValue value = call.edit(1, StringValue.TYPE, APPEND);
        write(call, value, lengthOf(value), call.word(2), APPEND);
    }

    private static void getrange(Call call) {
        long start = call.integer(2);
        long end = call.integer(3);
        StringValue value = call.find(1, StringValue.TYPE);
        int length = lengthOf(value);
        long first = Math.max(0, start < 0 ? start + length : start);
        long last = Math.min(length - 1, Math.max(0, end < 0 ? end + length : end));
        if (value == null || first > last || (start < 0 && start > end)) {
            call.reply().bulk("");
        } else {
            call.reply().bulk(value.bytes().part((int) first, (int) (last - first + 1)));
        }
    }

    private static void setrange(Call call) {
        long offset = call.integer(2);
        if (offset < 0) {
            throw Errors.of("offset is out of range");
        }
        StringValue value = call.edit(1, StringValue.TYPE, SETRANGE);
        if (call.word(3).isEmpty()) {
            call.reply().integer(lengthOf(value));
        } else {
            write(call, value, offset, call.word(3), SETRANGE);
        }
    }

    private static void write(Call call, @Nullable StringValue existing, long offset, Slice bytes, KeyEvent event) {
        call.checkStringLength(offset + bytes.length());
        StringValue value = existing == null ? call.database().create(call.word(1), StringValue.TYPE, event) : existing;
        value.write((int) offset, bytes);
        call.reply().integer(value.length());
    }

    private static int lengthOf(@Nullable StringValue value) {
        return value == null ? 0 : value.length();
    }
}
