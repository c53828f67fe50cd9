package dev.ebb.replication.replica;

/** How far a replica has got with its primary. */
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

    /** As ROLE says it. */
    public String word() {
        return word;
    }
}
