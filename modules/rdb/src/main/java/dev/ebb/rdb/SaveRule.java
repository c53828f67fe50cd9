package dev.ebb.rdb;

import dev.ebb.base.settings.ListSyntax;
import dev.ebb.base.settings.Syntax;
import dev.ebb.base.settings.Syntaxes;
import java.util.List;

/** Save once both so many seconds have passed and so many changes were made. */
record SaveRule(long seconds, long changes) {
    static final Syntax<List<SaveRule>> SYNTAX = new ListSyntax<>(
            "seconds changes ...",
            2,
            true,
            words -> new SaveRule(
                    Syntaxes.parseInteger(words.get(0), 1, Integer.MAX_VALUE),
                    Syntaxes.parseInteger(words.get(1), 0, Long.MAX_VALUE)),
            rule -> List.of(Long.toString(rule.seconds), Long.toString(rule.changes)));
}
