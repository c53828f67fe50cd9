package dev.ebb.commands.lists;

import static dev.ebb.commands.declaration.Flag.BLOCKING;
import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.DELETE;
import static dev.ebb.commands.declaration.KeyUse.INSERT;
import static dev.ebb.commands.declaration.KeyUse.RW;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Wait;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.effects.Effect;
import dev.ebb.keyspace.lists.End;
import dev.ebb.keyspace.lists.ListValue;
import java.util.List;

/** Moving an element from one list to another, or round one list. */
public final class ListMoveCommands {
    private static final Keys SOURCE = Keys.at(1, RW, ACCESS, DELETE);
    private static final Keys DESTINATION = Keys.at(2, RW, INSERT);

    private ListMoveCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                Command.of("LMOVE source destination <LEFT | RIGHT> <LEFT | RIGHT>")
                        .summary("Moves an element from an end of one list to an end of another, and returns it.")
                        .flags(WRITE, DENYOOM)
                        .keys(SOURCE, DESTINATION)
                        .handler(call -> moveOrNil(call, Ends.parse(call, 3), Ends.parse(call, 4))),
                Command.of("RPOPLPUSH source destination")
                        .summary("Moves the tail of one list to the head of another, and returns it.")
                        .flags(WRITE, DENYOOM)
                        .keys(SOURCE, DESTINATION)
                        .handler(call -> moveOrNil(call, End.RIGHT, End.LEFT)),
                Command.of("BLMOVE source destination <LEFT | RIGHT> <LEFT | RIGHT> timeout")
                        .summary("Moves an element from an end of one list to an end of another, or waits for one.")
                        .flags(WRITE, DENYOOM, BLOCKING)
                        .keys(SOURCE, DESTINATION)
                        .handler(call -> moveOrWait(call, Ends.parse(call, 3), Ends.parse(call, 4), "LMOVE")),
                Command.of("BRPOPLPUSH source destination timeout")
                        .summary("Moves the tail of one list to the head of another, or waits for one.")
                        .flags(WRITE, DENYOOM, BLOCKING)
                        .keys(SOURCE, DESTINATION)
                        .handler(call -> moveOrWait(call, End.RIGHT, End.LEFT, "RPOPLPUSH")));
    }

    private static void moveOrNil(Call call, End from, End to) {
        if (!move(call, from, to)) {
            call.reply().nil();
        }
    }

    /** The effect is the plain command, with the same words short of the time-out. */
    private static void moveOrWait(Call call, End from, End to, String plainCommand) {
        int timeoutIndex = call.size() - 1;
        long timeoutMs = Wait.timeoutFromSeconds(call, timeoutIndex);
        if (move(call, from, to)) {
            Effect effect = call.effect(plainCommand);
            for (int index = 1; index < timeoutIndex; index++) {
                effect.word(call.word(index));
            }
        } else if (call.maySuspend()) {
            call.block(new Wait(List.of(call.word(1)), ListValue.TYPE, timeoutMs));
        } else {
            call.reply().nil();
        }
    }

    /** Returns false, with no reply, if there is no source. The element arrives before it leaves, so it can't be lost. */
    private static boolean move(Call call, End from, End to) {
        ListValue source = call.edit(1, ListValue.TYPE, Ends.pop(from));
        if (source == null) {
            return false;
        }
        ListValue destination = call.editOrCreate(2, ListValue.TYPE, Ends.push(to));
        Slice element = source.get(source.indexAt(from));
        call.reply().bulk(element);
        destination.push(to, destination.equals(source) ? element.copy() : element);
        source.continueAs(Ends.pop(from));
        source.drop(from, 1);
        return true;
    }
}
