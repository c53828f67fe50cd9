package dev.ebb.commands.keys;

import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.DELETE;
import static dev.ebb.commands.declaration.KeyUse.INSERT;
import static dev.ebb.commands.declaration.KeyUse.OW;
import static dev.ebb.commands.declaration.KeyUse.RM;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.RW;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Scope;
import dev.ebb.keyspace.Value;
import java.util.List;
import java.util.function.BiPredicate;

/** Asking about keys, deleting them and renaming them. */
public final class KeyCommands {
    private static final KeyEvent RENAME_FROM = KeyEvent.generic("rename_from");
    private static final KeyEvent RENAME_TO = KeyEvent.generic("rename_to");
    private static final KeyEvent MOVE_FROM = KeyEvent.generic("move_from");
    private static final KeyEvent MOVE_TO = KeyEvent.generic("move_to");

    private KeyCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                Command.of("DEL key [key ...]")
                        .summary("Deletes keys. A large value is freed in slices afterwards.")
                        .flags(WRITE)
                        .keys(Keys.from(1, RM, DELETE))
                        .brief()
                        .handler(call -> count(call, Database::delete)),
                Command.of("UNLINK key [key ...]")
                        .summary("The same as DEL.")
                        .flags(WRITE, FAST)
                        .keys(Keys.from(1, RM, DELETE))
                        .handler(call -> count(call, Database::delete)),
                Command.of("EXISTS key [key ...]")
                        .summary("Counts the keys that exist.")
                        .flags(READONLY, FAST)
                        .keys(Keys.from(1, RO))
                        .handler(call -> count(call, (database, key) -> database.peek(key) != null)),
                Command.of("TOUCH key [key ...]")
                        .summary("Counts the keys that exist, and marks them as just used.")
                        .flags(READONLY, FAST)
                        .keys(Keys.from(1, RO))
                        .handler(KeyCommands::touch),
                Command.of("TYPE key")
                        .summary("Names the type of a key's value.")
                        .flags(READONLY, FAST)
                        .keys(Keys.at(1, RO))
                        .handler(KeyCommands::type),
                Command.of("RENAME key newkey")
                        .summary("Gives a value and its deadline another name, in place of any value there.")
                        .flags(WRITE)
                        .keys(Keys.at(1, RW, ACCESS, DELETE), Keys.at(2, OW, UPDATE))
                        .handler(KeyCommands::rename),
                Command.of("RENAMENX key newkey")
                        .summary("Renames a key, unless the new name is taken.")
                        .flags(WRITE, FAST)
                        .keys(Keys.at(1, RW, ACCESS, DELETE), Keys.at(2, OW, INSERT))
                        .handler(KeyCommands::renamenx),
                Command.of("MOVE key db")
                        .summary("Moves a key to another database, unless it exists there.")
                        .flags(WRITE, FAST)
                        .keys(Keys.at(1, RW, ACCESS, UPDATE))
                        .handler(KeyCommands::move));
    }

    private static void count(Call call, BiPredicate<Database, Slice> action) {
        int count = 0;
        for (int i = 1; i < call.size(); i++) {
            try (Scope scope = call.keyspace().openScope()) {
                count += action.test(call.database(), call.word(i)) ? 1 : 0;
            }
        }
        call.reply().integer(count);
    }

    private static void touch(Call call) {
        call.keyspace().stamps().setTouching(true);
        count(call, (database, key) -> database.find(key) != null);
    }

    private static void type(Call call) {
        Value value = call.database().peek(call.word(1));
        call.reply().status(value == null ? "none" : value.type().name());
    }

    private static void rename(Call call) {
        call.database().move(source(call), RENAME_FROM, call.database(), call.word(2), RENAME_TO);
        call.reply().ok();
    }

    private static void renamenx(Call call) {
        Value value = source(call);
        boolean isFree = call.database().inspect(call.word(2)) == null;
        if (isFree) {
            call.database().move(value, RENAME_FROM, call.database(), call.word(2), RENAME_TO);
        }
        call.reply().flag(isFree);
    }

    private static void move(Call call) {
        Database target = call.database(call.integer(2));
        if (target.equals(call.database())) {
            throw Errors.of("source and destination objects are the same");
        }
        Value value = call.database().edit(call.word(1), MOVE_FROM);
        if (value == null || target.inspect(call.word(1)) != null) {
            call.reply().flag(false);
            return;
        }
        call.database().move(value, MOVE_FROM, target, call.word(1), MOVE_TO);
        call.reply().flag(true);
    }

    private static Value source(Call call) {
        Value value = call.database().edit(call.word(1), RENAME_FROM);
        if (value == null) {
            throw Errors.noSuchKey();
        }
        return value;
    }
}
