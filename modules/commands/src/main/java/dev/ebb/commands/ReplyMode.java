package dev.ebb.commands;

/** Whether a client wants replies. Messages that are pushed to it arrive in any mode. */
public enum ReplyMode {
    ON,
    OFF,
    SKIP_THIS,
    SKIP_THIS_AND_NEXT;

    ReplyMode forNextRequest() {
        return switch (this) {
            case ON, SKIP_THIS -> ON;
            case OFF -> OFF;
            case SKIP_THIS_AND_NEXT -> SKIP_THIS;
        };
    }
}
