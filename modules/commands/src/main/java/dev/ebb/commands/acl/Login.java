package dev.ebb.commands.acl;

import dev.ebb.commands.SessionState;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The user that a session has authenticated as. A session without a login acts as the default user, provided that this
 * user needs no password.
 */
final class Login implements SessionState {
    private User user;
    private boolean revoked;

    /** The hash of its password, if it signed in while the users were in doubt, and has yet to be checked again. */
    private @Nullable String doubtedHash;

    Login(User user) {
        this.user = user;
    }

    User user() {
        return user;
    }

    void become(User other) {
        user = other;
    }

    void doubt(@Nullable String passwordHash) {
        doubtedHash = passwordHash;
    }

    /** Ends any doubt, and returns whether the session may stay signed in. */
    boolean confirm() {
        String hash = doubtedHash;
        doubtedHash = null;
        return hash == null || (user.isEnabled() && user.passwords().accepts(hash));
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
