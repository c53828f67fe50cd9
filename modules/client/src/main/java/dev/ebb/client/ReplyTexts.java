package dev.ebb.client;

import dev.ebb.resp.Reply;
import java.util.List;

/** Reads replies that several tools meet. */
public final class ReplyTexts {
    private ReplyTexts() {}

    /** The reply to TIME, which is seconds and microseconds, as milliseconds since 1970. */
    public static long millisIn(Reply time) {
        List<Reply> parts = time.items();
        return Long.parseLong(parts.get(0).text()) * 1000
                + Long.parseLong(parts.get(1).text()) / 1000;
    }

    /** The error for an unknown command repeats its arguments, which may be a password or a value. This cuts them off. */
    public static String withoutArguments(String error) {
        return error.replaceFirst("(?s), with args.*", "");
    }
}
