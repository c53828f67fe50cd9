package dev.ebb.commands;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.FencingTokens;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.resp.Request;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How a lock's token travels in the effect stream: as {@code ECHO "ebb-lock <token> <key>"}, after the command that stores
 * the key and in the same unit. Redis, Valkey and Ebb 0.1.0 run that to no effect, and keep a plain string. Only a replay
 * reads the note, and a client's ECHO never enters a stream, so no client can forge one.
 */
public final class TokenNotes {
    private static final Slice ECHO = Slice.of("ECHO");
    private static final Slice PREFIX = Slice.of("ebb-lock ");

    /** More than a note's framing, prefix and token take. */
    private static final int FRAME_BYTES = 160;

    private TokenNotes() {}

    /** Makes room in the stream for a note about this key, before anything is changed. */
    public static void reserve(Call call, Slice key) {
        call.keyspace().effects().reserve((long) FRAME_BYTES + key.length());
    }

    /** States the token of a value that the stream has just stored, if it is a lock. */
    public static void state(Call call, Value value) {
        if (value.isLock() && call.keyspace().effects().hasConsumer()) {
            Slice note = of(value);
            call.effect(ECHO).word(note);
        }
    }

    /** The note that states this lock's token. */
    public static Slice of(Value lock) {
        ByteSink note = new ByteSink();
        note.append(PREFIX);
        note.appendDecimal(lock.lockToken());
        note.append(' ');
        note.append(lock.key());
        return note.view();
    }

    /** Extends the handler of ECHO, so that it applies the notes of a stream that is being replayed. */
    public static Consumer<Call> appliedBy(Consumer<Call> echo) {
        return call -> {
            // An old Redis replicates whole scripts, and what those echo is up to its clients.
            if (call.keyspace().rules().isApplying() && !call.isInScript()) {
                apply(call, call.word(1));
            }
            echo.accept(call);
        };
    }

    /** The key of the lock that an effect is a note about, or null if it is none. */
    public static @Nullable Slice keyOf(Request effect) {
        if (effect.size() != 2 || !effect.get(0).is("echo") || !isNote(effect.get(1))) {
            return null;
        }
        Slice note = effect.get(1);
        int start = Math.min(endOfToken(note) + 1, note.length());
        return note.part(start, note.length() - start);
    }

    private static boolean isNote(Slice message) {
        return message.length() >= PREFIX.length()
                && message.part(0, PREFIX.length()).equals(PREFIX);
    }

    private static int endOfToken(Slice note) {
        int space = PREFIX.length();
        while (space < note.length() && note.byteAt(space) != ' ') {
            space++;
        }
        return space;
    }

    private static void apply(Call call, Slice message) {
        if (!isNote(message)) {
            return;
        }
        int space = endOfToken(message);
        long token = FencingTokens.parse(message.part(PREFIX.length(), space - PREFIX.length()));
        if (token == 0 || space == message.length()) {
            throw Errors.of("the note of a lock's token is malformed");
        }
        Slice key = message.part(space + 1, message.length() - space - 1);
        // If memory runs out before the end, the note must stay out of this server's own log.
        call.noEffect();
        reserve(call, key);
        call.keyspace().fencingTokens().raiseTo(token);
        if (call.database().inspect(key) instanceof StringValue string) {
            call.database().lock(string, token);
        }
        call.effectAsGiven();
    }
}
