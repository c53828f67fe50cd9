package dev.ebb.commands.acl;

import dev.ebb.commands.SessionState;
import java.util.Map;

/**
 * The user that a session has authenticated as. A session without a login acts as the default user, provided that this
 * user needs no password.
 */
final class Login implements SessionState {
    private User user;
    private boolean revoked;

    Login(User user) {
        this.user = user;
    }

    User user() {
        return user;
    }

    void become(User other) {
        user = other;
    }

    /** The session is about to close, and may do nothing in what is left of its transaction. */
    void revoke() {
        revoked = true;
    }

    boolean isRevoked() {
        return revoked;
    }

    @Override
    public void describe(Map<String, String> fields) {
        fields.put("user", user.name());
    }
}
