package dev.ebb.commands.watching;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.commands.Call;
import java.util.List;
import java.util.stream.IntStream;

/** A request's words as they may be shown to others: with no password in them. */
final class Redaction {
    private static final Slice REDACTED = Slice.of("(redacted)");
    private static final int FIRST_MIGRATE_OPTION = 6;

    private final Directives directives;

    Redaction(Directives directives) {
        this.directives = directives;
    }

    List<Slice> wordsOf(Call call) {
        return IntStream.range(0, call.size())
                .mapToObj(index -> isSecret(call, index) ? REDACTED : call.word(index))
                .toList();
    }

    private boolean isSecret(Call call, int index) {
        return switch (call.command().name()) {
            case "auth" -> index > 0;
            case "hello" -> follows(call, index, "auth", 2);
            case "migrate" ->
                index > FIRST_MIGRATE_OPTION && (follows(call, index, "auth", 1) || follows(call, index, "auth2", 2));
            case "acl|setuser", "acl|getuser", "acl|deluser" -> index > 1;
            case "config|set" -> index > 2 && index % 2 == 1 && isSensitive(call.text(index - 1));
            case "consensus|config" -> index > 3 && index % 2 == 0 && isSensitive(call.text(index - 1));
            default -> false;
        };
    }

    private static boolean follows(Call call, int index, String keyword, int within) {
        return IntStream.range(Math.max(0, index - within), index).anyMatch(before -> call.is(before, keyword));
    }

    private boolean isSensitive(String name) {
        Directive<?> directive = directives.find(name);
        return directive != null && directive.isSensitive();
    }
}
