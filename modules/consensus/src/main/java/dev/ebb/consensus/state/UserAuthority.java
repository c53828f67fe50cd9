package dev.ebb.consensus.state;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Lets another group decide this group's users. This group's log then holds a copy, which its leader keeps up to date. */
public interface UserAuthority {
    /** For a group that decides its users itself. */
    UserAuthority OWN_GROUP = new UserAuthority() {
        @Override
        public boolean isElsewhere() {
            return false;
        }

        @Override
        public @Nullable String doubt() {
            return null;
        }

        @Override
        public CompletableFuture<Ruling> decide(Proposal proposal) {
            throw new IllegalStateException("the group decides its users itself");
        }
    };

    boolean isElsewhere();

    /** Why this node's users may be behind the other group's, or null. It is asked in every turn. */
    @Nullable
    String doubt();

    /**
     * On the leader, has the other group decide a change of users. It completes on the server's thread, and never
     * exceptionally. Unless the ruling is an error, this leader has {@linkplain SharedState#copyUsers copied} its outcome.
     */
    CompletableFuture<Ruling> decide(Proposal proposal);
}
