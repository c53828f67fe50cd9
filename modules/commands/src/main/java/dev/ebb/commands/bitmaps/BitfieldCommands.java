package dev.ebb.commands.bitmaps;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.RW;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.bitmaps.FieldType.Overflow;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.resp.RespWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Integers of any width, anywhere in a string. */
public final class BitfieldCommands {
    private enum Action {
        GET,
        SET,
        INCRBY
    }

    private record Step(Action action, FieldType type, long offset, long operand, Overflow overflow) {
        long read(Slice bytes) {
            return type.wrap(Bits.read(bytes, offset, type.width()));
        }

        /** The length in bits that it needs the string to have. */
        long neededBits() {
            return action == Action.GET ? 0 : offset + type.width();
        }
    }

    private BitfieldCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                Command.of(
                                "BITFIELD key [GET encoding offset | SET encoding offset value | INCRBY encoding offset increment | OVERFLOW <WRAP | SAT | FAIL> ...]")
                        .summary("Reads, sets and adds to integers of any width within a string.")
                        .flags(WRITE, DENYOOM)
                        .keys(Keys.at(1, RW, ACCESS, UPDATE))
                        .handler(BitfieldCommands::bitfield),
                Command.of("BITFIELD_RO key [GET encoding offset ...]")
                        .summary("Reads integers of any width within a string.")
                        .flags(READONLY, FAST)
                        .keys(Keys.at(1, RO, ACCESS))
                        .handler(BitfieldCommands::bitfield));
    }

    private static void bitfield(Call call) {
        List<Step> steps = parse(call);
        long neededBits = steps.stream().mapToLong(Step::neededBits).max().orElse(0);
        call.reply().array(steps.size());
        if (neededBits == 0) {
            Slice bytes = Bitmaps.find(call, 1);
            steps.forEach(step -> call.reply().integer(step.read(bytes)));
        } else if (call.command().has(READONLY)) {
            throw Errors.of("BITFIELD_RO only supports the GET subcommand");
        } else {
            StringValue value = Bitmaps.editWithRoom(call, neededBits);
            steps.forEach(step -> run(step, value, call.reply()));
        }
    }

    private static void run(Step step, StringValue value, RespWriter reply) {
        long old = step.read(value.bytes());
        OptionalLong result = switch (step.action) {
            case GET -> OptionalLong.of(old);
            case SET -> step.type.fit(step.operand, step.overflow);
            case INCRBY -> step.type.add(old, step.operand, step.overflow);
        };
        if (result.isEmpty()) {
            reply.nil();
        } else {
            Bits.write(value, step.offset, step.type.width(), result.getAsLong());
            reply.integer(step.action == Action.INCRBY ? result.getAsLong() : old);
        }
    }

    private static List<Step> parse(Call call) {
        List<Step> steps = new ArrayList<>();
        Overflow overflow = Overflow.WRAP;
        int index = 2;
        while (index < call.size()) {
            if (call.is(index, "overflow")) {
                overflow = overflow(call.keyword(index + 1));
                index += 2;
                continue;
            }
            Action action = action(call.keyword(index));
            int words = action == Action.GET ? 3 : 4;
            if (index + words > call.size()) {
                throw Errors.syntax();
            }
            FieldType type = FieldType.parse(call.word(index + 1));
            long offset = offset(call, call.word(index + 2), type);
            steps.add(new Step(action, type, offset, action == Action.GET ? 0 : call.integer(index + 3), overflow));
            index += words;
        }
        return steps;
    }

    /** After a hash sign it counts in fields, not bits. */
    private static long offset(Call call, Slice word, FieldType type) {
        return !word.isEmpty() && word.byteAt(0) == '#'
                ? Bitmaps.offset(call, word.part(1, word.length() - 1), type.width())
                : Bitmaps.offset(call, word, 1);
    }

    private static Action action(String keyword) {
        return switch (keyword) {
            case "get" -> Action.GET;
            case "set" -> Action.SET;
            case "incrby" -> Action.INCRBY;
            default -> throw Errors.syntax();
        };
    }

    private static Overflow overflow(String keyword) {
        return switch (keyword) {
            case "wrap" -> Overflow.WRAP;
            case "sat" -> Overflow.SAT;
            case "fail" -> Overflow.FAIL;
            default -> throw Errors.of("Invalid OVERFLOW type specified");
        };
    }
}
