package dev.ebb.commands.acl;

import dev.ebb.commands.SessionState;
import java.util.Map;

/** Who a session has shown itself to be. One without this is the default user, if anyone may be. */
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
