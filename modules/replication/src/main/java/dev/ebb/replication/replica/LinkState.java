package dev.ebb.replication.replica;

/**
 * How far a replica has got with its primary.
 *
 * <pre>
 * DIALING --> HANDSHAKE --full sync--> DOWNLOADING --> LOADING --> UP
 *                 +-------------------partial sync-----------------^
 * </pre>
 *
 * <p>The load may start while the link is still {@code DOWNLOADING}. A link can go {@code DOWN} from any state, and stays so. The next try is a new link.
 */
public enum LinkState {
    /** There is no link, until the next try. */
    DOWN("connect"),
    DIALING("connecting"),
    HANDSHAKE("handshake"),
    DOWNLOADING("sync"),
    LOADING("sync"),
    UP("connected");

    private final String word;

    LinkState(String word) {
        this.word = word;
    }

    boolean leadsTo(LinkState next) {
        return switch (next) {
            case DOWN -> true;
            case DIALING -> false;
            case HANDSHAKE -> this == DIALING;
            case DOWNLOADING -> this == HANDSHAKE;
            case LOADING -> this == DOWNLOADING;
            case UP -> this == HANDSHAKE || this == LOADING;
        };
    }

    /** The state's name in the reply to ROLE. */
    public String word() {
        return word;
    }
}
