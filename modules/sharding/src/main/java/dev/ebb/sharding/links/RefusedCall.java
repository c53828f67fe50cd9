package dev.ebb.sharding.links;

/** Why a node does not take a call. The caller gets the message, which speaks of the callee as "it". */
public final class RefusedCall extends RuntimeException {
    private static final long serialVersionUID = 1;

    public RefusedCall(String reason) {
        super(reason, null, false, false);
    }
}
