package dev.ebb.scripting.run;

import dev.ebb.base.settings.Syntaxes;
import dev.ebb.commands.declaration.Flag;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a script declares about itself. The two about clusters matter only on a shard. */
public enum ScriptFlag {
    NO_WRITES,
    ALLOW_OOM,
    ALLOW_STALE,
    NO_CLUSTER,
    ALLOW_CROSS_SLOT_KEYS;

    public static Optional<ScriptFlag> named(String name) {
        return Stream.of(values())
                .filter(flag -> Syntaxes.spell(flag).equals(name))
                .findFirst();
    }

    /**
     * The flags by which a request to run a script is admitted. A script that has flags of its own is judged by them
     * before it starts. One without may do anything or nothing, so it is judged by each command that it runs.
     *
     * @param declared those of the command, such as EVAL
     * @param own null for a script with no shebang
     */
    public static Set<Flag> commandFlags(Set<Flag> declared, @Nullable Set<ScriptFlag> own) {
        Set<Flag> flags = EnumSet.copyOf(declared);
        if (own == null || !own.contains(ALLOW_STALE)) {
            flags.remove(Flag.STALE);
        }
        if (own != null && own.contains(NO_WRITES)) {
            flags.remove(Flag.MAY_REPLICATE);
        } else if (own != null && !declared.contains(Flag.READONLY)) {
            flags.add(Flag.WRITE);
            if (!own.contains(ALLOW_OOM)) {
                flags.add(Flag.DENYOOM);
            }
        }
        return flags;
    }
}
