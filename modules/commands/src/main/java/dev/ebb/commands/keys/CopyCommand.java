package dev.ebb.commands.keys;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.OW;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Value;
import java.util.List;

/** Copying a key. */
public final class CopyCommand {
    private static final KeyEvent COPY_TO = KeyEvent.generic("copy_to");

    public List<Command.Declaration> all() {
        return List.of(Command.of("COPY source destination [DB destination-db] [REPLACE]")
                .summary("Copies a value and its deadline to another name or database.")
                .flags(WRITE, DENYOOM)
                .keys(Keys.at(1, RO, ACCESS), Keys.at(2, OW, UPDATE))
                .handler(this::copy));
    }

    private void copy(Call call) {
        Database target = call.database();
        boolean replaces = false;
        int index = 3;
        while (index < call.size()) {
            switch (call.keyword(index++)) {
                case "replace" -> replaces = true;
                case "db" -> target = call.database(call.integer(index++));
                default -> throw Errors.syntax();
            }
        }
        Slice newKey = call.word(2);
        if (target.equals(call.database()) && newKey.equals(call.word(1))) {
            throw Errors.of("source and destination objects are the same");
        }
        Value source = call.database().edit(call.word(1), COPY_TO);
        if (source == null || (!replaces && target.inspect(newKey) != null)) {
            call.reply().flag(false);
            return;
        }
        call.keyspace().copy(source, target, newKey, COPY_TO);
        call.reply().flag(true);
    }
}
