package dev.ebb.server.clients;

import dev.ebb.base.settings.Syntax;
import dev.ebb.base.settings.Syntaxes;

/** A number of bytes, or a percentage of {@code maxmemory}. */
record MemoryShare(long amount, boolean isPercent) {
    static final MemoryShare NONE = new MemoryShare(0, false);

    static final Syntax<MemoryShare> SYNTAX =
            Syntaxes.word("a size, or a percentage of maxmemory such as 10%", MemoryShare::parse, MemoryShare::format);

    long bytesOf(long maxMemory) {
        return isPercent ? maxMemory / 100 * amount : amount;
    }

    private static MemoryShare parse(String word) {
        return word.endsWith("%")
                ? new MemoryShare(Syntaxes.parseInteger(word.substring(0, word.length() - 1), 0, 100), true)
                : new MemoryShare(Syntaxes.parseSize(word), false);
    }

    private String format() {
        return amount + (isPercent ? "%" : "");
    }
}
