package dev.ebb.commands.options;

import dev.ebb.base.bytes.Glob;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** The arguments of SCAN and its kin, and the shape of their reply. */
public final class ScanOptions {
    /** Takes an option that only one of the commands has. */
    public interface Extra {
        Extra NONE = index -> {
            throw Errors.syntax();
        };

        /** Returns the index of the option's last word. */
        int take(int index);
    }

    private static final int DEFAULT_COUNT = 10;

    private int count = DEFAULT_COUNT;
    private @Nullable Glob pattern;

    public ScanOptions(Call call, int from, Extra extra) {
        int index = from;
        while (index < call.size()) {
            if (call.is(index, "count")) {
                count = parseCount(call.integer(++index));
            } else if (call.is(index, "match")) {
                Slice word = call.word(++index);
                pattern = word.is("*") ? null : Glob.of(word);
            } else {
                index = extra.take(index);
            }
            index++;
        }
    }

    /** For a set or a sorted set, which has no option of its own. */
    public static ScanOptions ofMembers(Call call, int from) {
        return new ScanOptions(call, from, index -> {
            throw call.is(index, "novalues") ? Errors.of("NOVALUES option can only be used in HSCAN") : Errors.syntax();
        });
    }

    public static long cursor(Call call, int index) {
        try {
            return Long.parseUnsignedLong(call.text(index));
        } catch (NumberFormatException e) {
            throw Errors.of("invalid cursor");
        }
    }

    public int count() {
        return count;
    }

    public boolean matches(Slice name) {
        return pattern == null || pattern.matches(name);
    }

    public static void reply(Call call, long nextCursor, Collection<Slice> found) {
        call.reply().array(2);
        call.reply().bulk(Long.toUnsignedString(nextCursor));
        call.reply().bulks(found);
    }

    private static int parseCount(long given) {
        if (given < 1) {
            throw Errors.syntax();
        }
        return (int) Math.min(given, Integer.MAX_VALUE);
    }
}
