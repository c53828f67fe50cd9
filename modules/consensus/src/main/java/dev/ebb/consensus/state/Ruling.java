package dev.ebb.consensus.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.resp.RespWriter;

/**
 * The leader's answer to a {@link Proposal}, which is also the client's reply.
 *
 * @param index how far a follower has to apply the log before it replies
 */
public record Ruling(Form form, String text, long index) {
    static final Ruling OK = new Ruling(Form.STATUS, "OK", -1);

    private static final String TRY_AGAIN = "TRYAGAIN ";

    /** The names go over the network, so they never change. */
    public enum Form {
        STATUS,
        INTEGER,
        BULK,
        ERROR
    }

    static Ruling of(Form form, String text) {
        return new Ruling(form, text, -1);
    }

    /** The message starts with its code. */
    public static Ruling error(String message) {
        return of(Form.ERROR, message);
    }

    /** The proposal has not run, so it is safe to submit it again. */
    public static Ruling tryAgain(String reason) {
        return error(TRY_AGAIN + "The command did not run, as " + reason);
    }

    /** The proposal may have run, so it is not submitted again. */
    public static Ruling unknownOutcome(String reason) {
        return error("ERR the change may or may not have been made: " + reason);
    }

    public static Ruling decode(byte[] bytes) {
        String[] parts = new String(bytes, UTF_8).split(" ", 3);
        return new Ruling(Form.valueOf(parts[0]), parts[2], Long.parseLong(parts[1]));
    }

    public byte[] encode() {
        return (form + " " + index + " " + text).getBytes(UTF_8);
    }

    Ruling committedAt(long committedIndex) {
        return new Ruling(form, text, committedIndex);
    }

    public boolean isError() {
        return form == Form.ERROR;
    }

    boolean isTryAgain() {
        return isError() && text.startsWith(TRY_AGAIN);
    }

    void writeTo(RespWriter reply) {
        switch (form) {
            case STATUS -> reply.status(text);
            case INTEGER -> reply.integer(Long.parseLong(text));
            case BULK -> reply.bulk(text);
            case ERROR -> reply.error(text);
        }
    }
}
