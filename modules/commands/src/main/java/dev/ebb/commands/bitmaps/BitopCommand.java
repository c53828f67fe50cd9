package dev.ebb.commands.bitmaps;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.OW;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.base.bytes.Bitwise;
import dev.ebb.base.bytes.Bitwise.Operator;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Staging;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.keyspace.types.StringValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Combining whole strings bit by bit. */
public final class BitopCommand {
    private static final KeyEvent SET = new KeyEvent("set", KeyEvent.Category.STRING);
    private static final Slice EMPTY = new Slice();
    private static final int FIRST_SOURCE = 3;

    /** A piece of the result that stays in the cache while every source is folded into it. */
    private static final int PIECE_BYTES = 16 * 1024;

    private BitopCommand() {}

    public static List<Command.Declaration> all() {
        return List.of(Command.of("BITOP <AND | OR | XOR | NOT | DIFF | DIFF1 | ANDOR | ONE> destkey key [key ...]")
                .summary("Combines strings bit by bit, stores the result, and returns its length.")
                .flags(WRITE, DENYOOM)
                .keys(Keys.at(2, OW, UPDATE), Keys.from(3, RO, ACCESS))
                .handler(BitopCommand::bitop));
    }

    private static void bitop(Call call) {
        BitSelection selection = BitSelection.named(call.word(1));
        call.reply().integer(selection == null ? fold(call, operatorOf(call)) : select(call, selection));
    }

    /** Runs one of the operators that every copy knows, so the request is its own effect. Returns the result's length. */
    private static int fold(Call call, Operator operator) {
        List<@Nullable StringValue> sources = sourcesOf(call);
        int length = longestOf(sources);
        if (length == 0) {
            call.database().delete(call.word(2));
        } else {
            store(call, sources, length, result -> combine(operator, sources, result));
        }
        return length;
    }

    /** Runs one of the newer operators, and states it as older commands. Returns the result's length. */
    private static int select(Call call, BitSelection selection) {
        call.noteIfReplayed(Extension.NEWER_COMMANDS);
        if (selection != BitSelection.ONE && call.size() == FIRST_SOURCE + 1) {
            throw Errors.of("BITOP " + selection + " must be called with at least two source keys.");
        }
        List<@Nullable StringValue> sources = sourcesOf(call);
        int length = longestOf(sources);
        if (length == 0) {
            Value old = call.database().inspect(call.word(2));
            if (old != null) {
                call.delete(old);
            }
            return 0;
        }
        SelectionEffects effects = new SelectionEffects(call, selection, call.word(2), call.wordsFrom(FIRST_SOURCE));
        effects.reserve(length);
        StringValue stored = store(call, sources, length, result -> {
            Slice bytes = result.bytesToChange();
            selection.apply(sources.stream().map(BitopCommand::bytesOf).toList(), bytes);
        });
        effects.state(stored.bytes());
        return length;
    }

    private static List<@Nullable StringValue> sourcesOf(Call call) {
        List<@Nullable StringValue> sources = new ArrayList<>();
        for (int i = FIRST_SOURCE; i < call.size(); i++) {
            sources.add(call.find(i, StringValue.TYPE));
        }
        return sources;
    }

    private static int longestOf(List<@Nullable StringValue> sources) {
        int length = 0;
        for (StringValue source : sources) {
            length = Math.max(length, bytesOf(source).length());
        }
        return length;
    }

    /** Gives the destination a string of this length and no deadline, whose bytes are left to {@code filling}. */
    private static StringValue store(
            Call call, List<@Nullable StringValue> sources, int length, Consumer<StringValue> filling) {
        Slice key = call.word(2);
        if (call.database().edit(key, SET) instanceof StringValue old && canOverwrite(old, length, sources)) {
            call.database().setDeadline(old, Database.NO_DEADLINE, SET);
            filling.accept(old);
            return old;
        }
        try (Staging staging = call.keyspace().newStaging(key)) {
            StringValue result = staging.database().create(key, StringValue.TYPE, KeyEvent.QUIET);
            result.padTo(length);
            filling.accept(result);
            return (StringValue) staging.overwrite(call.database(), SET);
        }
    }

    private static Operator operatorOf(Call call) {
        if (call.is(1, "not")) {
            if (call.size() != FIRST_SOURCE + 1) {
                throw Errors.of("BITOP NOT must be called with a single source key.");
            }
            return Operator.NAND;
        }
        return switch (call.word(1).keyword()) {
            case "and" -> Operator.AND;
            case "or" -> Operator.OR;
            case "xor" -> Operator.XOR;
            default -> throw Errors.syntax();
        };
    }

    /**
     * Whether the result can be written over the old string, with no allocation that could fail halfway. Only the first
     * two sources are read before the result is written, so the old string must not be a later one. A lock would announce
     * the loss of its deadline as a change of its own.
     */
    private static boolean canOverwrite(StringValue old, int length, List<@Nullable StringValue> sources) {
        return old.length() == length && !old.isLent() && !old.isLock() && sources.lastIndexOf(old) < 2;
    }

    private static void combine(Operator operator, List<@Nullable StringValue> sources, StringValue value) {
        Slice whole = value.bytesToChange();
        for (int at = 0; at < whole.length(); at += PIECE_BYTES) {
            Slice result = pieceOf(whole, at);
            Slice first = pieceOf(bytesOf(sources.get(0)), at);
            if (sources.size() == 1) {
                // With itself, NAND inverts a string, and AND copies it as the other operators would.
                Bitwise.combine(operator == Operator.NAND ? operator : Operator.AND, first, first, result);
            }
            for (int i = 1; i < sources.size(); i++) {
                combinePadded(operator, i == 1 ? first : result, pieceOf(bytesOf(sources.get(i)), at), result);
            }
        }
    }

    /** An operand that is shorter than the result goes on with zeros. */
    private static void combinePadded(Operator operator, Slice left, Slice right, Slice result) {
        int common = Math.min(left.length(), right.length());
        Bitwise.combine(operator, left.part(0, common), right.part(0, common), result.part(0, common));
        Slice longer = left.length() > common ? left : right;
        int end = operator == Operator.AND ? common : longer.length();
        result.overwrite(common, longer.part(common, end - common));
        result.zero(end, result.length() - end);
    }

    private static Slice pieceOf(Slice bytes, int at) {
        return at < bytes.length() ? bytes.part(at, Math.min(PIECE_BYTES, bytes.length() - at)) : EMPTY;
    }

    private static Slice bytesOf(@Nullable StringValue value) {
        return value == null ? EMPTY : value.bytes();
    }
}
