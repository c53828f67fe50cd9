package dev.ebb.commands.bitmaps;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.OW;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Staging;
import dev.ebb.keyspace.types.StringValue;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Combining whole strings bit by bit. */
public final class BitopCommand {
    private static final KeyEvent SET = new KeyEvent("set", KeyEvent.Category.STRING);
    /** Stays in the cache while every source is folded into it. */
    private static final int CHUNK_BYTES = 8192;

    private enum Operation {
        AND,
        OR,
        XOR,
        NOT;

        /** The word to start from, before the first source. */
        long initial() {
            return this == AND || this == NOT ? -1 : 0;
        }

        long apply(long result, long word) {
            return this == AND ? result & word : this == OR ? result | word : result ^ word;
        }
    }

    private BitopCommand() {}

    public static List<Command.Declaration> all() {
        return List.of(Command.of("BITOP <AND | OR | XOR | NOT> destkey key [key ...]")
                .summary("Combines strings bit by bit, stores the result, and returns its length.")
                .flags(WRITE, DENYOOM)
                .keys(Keys.at(2, OW, UPDATE), Keys.from(3, RO, ACCESS))
                .handler(BitopCommand::bitop));
    }

    private static void bitop(Call call) {
        Operation operation = Stream.of(Operation.values())
                .filter(candidate -> call.is(1, Syntaxes.spell(candidate)))
                .findFirst()
                .orElseThrow(Errors::syntax);
        if (operation == Operation.NOT && call.size() != 4) {
            throw Errors.of("BITOP NOT must be called with a single source key.");
        }
        List<Slice> sources = IntStream.range(3, call.size())
                .mapToObj(index -> Bitmaps.find(call, index))
                .toList();
        int length = sources.stream().mapToInt(Slice::length).max().orElseThrow();
        Slice key = call.word(2);
        if (length == 0) {
            call.database().delete(key);
        } else {
            try (Staging staging = call.keyspace().newStaging(key)) {
                StringValue result = staging.database().create(key, StringValue.TYPE, KeyEvent.QUIET);
                result.padTo(length);
                combine(operation, sources, result);
                staging.publish(call.database(), SET);
            }
        }
        call.reply().integer(length);
    }

    private static void combine(Operation operation, List<Slice> sources, StringValue result) {
        int length = result.length();
        long[] words = new long[(Math.min(CHUNK_BYTES, length) + Long.BYTES - 1) / Long.BYTES];
        ByteBuffer chunk = ByteBuffer.allocate(words.length * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = 0; at < length; at += CHUNK_BYTES) {
            Arrays.fill(words, operation.initial());
            for (Slice source : sources) {
                for (int i = 0; i < words.length; i++) {
                    words[i] = operation.apply(words[i], Bits.wordAt(source, at + i * Long.BYTES));
                }
            }
            chunk.asLongBuffer().put(words);
            result.write(at, Slice.of(chunk.array()).part(0, Math.min(CHUNK_BYTES, length - at)));
        }
    }
}
