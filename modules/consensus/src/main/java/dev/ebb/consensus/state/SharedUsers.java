package dev.ebb.consensus.state;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.acl.RuleException;
import dev.ebb.commands.acl.User;
import dev.ebb.commands.acl.Users;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the group's users in the place of a server's own, in one step, so that no client sees a state in between. */
final class SharedUsers {
    private static final Logger LOG = LoggerFactory.getLogger(SharedUsers.class);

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
            if (!areInForce()) {
                explainDifference();
            }
        } else if (areInForce()) {
            users.update(own, own.stream().map(User::name).toList()::contains);
        }
        inForce = shared;
    }

    /**
     * Logs that the group's users replace this node's own. An operator who has edited the node's files and restarted it
     * would otherwise not learn that the edit has no effect.
     */
    private void explainDifference() {
        if (isOpen(users.all()) && !isOpen(own)) {
            LOG.warn("The group's default user needs NO PASSWORD, whatever this node's files say."
                    + " Send CONFIG SET requirepass to give it one");
        } else if (!linesOf(own).equals(linesOf(users.all()))) {
            LOG.info("The group's users differ from this node's own, and replace them");
        }
    }

    private static boolean isOpen(List<User> all) {
        return all.stream().anyMatch(user -> user.name().equals(User.DEFAULT) && user.isOpen());
    }

    private static List<String> linesOf(List<User> all) {
        return all.stream().map(User::line).toList();
    }

    private User define(String name, List<Slice> rules) {
        return users.define(
                Stream.concat(Stream.of(Slice.of(name)), rules.stream()).toList());
    }
}
