package dev.ebb.consensus.state;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.acl.RuleException;
import dev.ebb.commands.acl.User;
import dev.ebb.commands.acl.Users;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Puts the group's users in the place of a server's own, in one step, so that no client sees a state in between. */
final class SharedUsers {
    private final Users users;

    /** Each user's rules. It is empty while the server has its own users. */
    private Map<String, List<Slice>> inForce = Map.of();

    /** The server goes back to these if the seeding never commits. */
    private List<User> own = List.of();

    SharedUsers(Users users) {
        this.users = users;
    }

    boolean areInForce() {
        return !inForce.isEmpty();
    }

    /**
     * @param shared each user's rules, or nothing if the log has not been seeded
     * @throws RuleException with nothing changed, if a rule is one that this release does not know
     */
    void putInForce(Map<String, List<Slice>> shared) {
        if (!areInForce()) {
            own = users.all();
        }
        if (!shared.isEmpty()) {
            List<User> changed = shared.entrySet().stream()
                    .filter(user -> !user.getValue().equals(inForce.get(user.getKey())))
                    .map(user -> define(user.getKey(), user.getValue()))
                    .toList();
            users.update(changed, shared::containsKey);
        } else if (areInForce()) {
            users.update(own, own.stream().map(User::name).toList()::contains);
        }
        inForce = shared;
    }

    private User define(String name, List<Slice> rules) {
        return users.define(
                Stream.concat(Stream.of(Slice.of(name)), rules.stream()).toList());
    }
}
