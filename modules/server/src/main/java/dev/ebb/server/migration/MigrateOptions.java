package dev.ebb.server.migration;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.resp.Request;
import java.util.List;

/** The words of MIGRATE that follow its time-out. */
final class MigrateOptions {
    private static final int KEY = 3;
    private static final int FIRST = 6;

    private boolean copies;
    private boolean replaces;
    private List<Slice> credentials = List.of();

    MigrateOptions(Call call) {
        int index = FIRST;
        while (index < call.size() && !call.is(index, "keys")) {
            int next = index + 1 + operandCount(call.word(index));
            if (next > call.size()) {
                throw Errors.syntax();
            }
            switch (call.keyword(index)) {
                case "copy" -> copies = true;
                case "replace" -> replaces = true;
                case "auth", "auth2" -> credentials = call.wordsFrom(0).subList(index + 1, next);
                default -> throw Errors.syntax();
            }
            index = next;
        }
        if (index < call.size() && !call.word(KEY).isEmpty()) {
            throw Errors.of("When using MIGRATE KEYS option, the key argument must be set to the empty string");
        }
    }

    /** The words after KEYS, or else the single key. A password may be spelt like the keyword. */
    static int firstKeyIn(Request request) {
        for (int index = FIRST; index < request.size(); index += 1 + operandCount(request.get(index))) {
            if (request.get(index).is("keys")) {
                return index + 1;
            }
        }
        return KEY;
    }

    static int lastKeyIn(Request request) {
        return firstKeyIn(request) == KEY ? KEY : request.size() - 1;
    }

    boolean copies() {
        return copies;
    }

    boolean replaces() {
        return replaces;
    }

    /** What follows AUTH, if it is to be sent. */
    List<Slice> credentials() {
        return credentials;
    }

    private static int operandCount(Slice keyword) {
        return keyword.is("auth2") ? 2 : keyword.is("auth") ? 1 : 0;
    }
}
