package dev.ebb.resp;

/** Bytes that are not RESP, or that pass a limit. Nothing after them can be trusted. */
public final class ProtocolException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ProtocolException(String problem) {
        super("Protocol error: " + problem, null, false, false);
    }
}
