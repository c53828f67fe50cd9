package dev.ebb.commands.acl;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Statistics;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Executor;
import dev.ebb.commands.Rights;
import dev.ebb.commands.Session;
import dev.ebb.commands.Suspension;
import dev.ebb.commands.Transaction;
import dev.ebb.commands.clients.ClientFields;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.commands.declaration.Group;
import dev.ebb.commands.pubsub.Subscriber;
import dev.ebb.commands.pubsub.Topic;
import dev.ebb.resp.Request;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Knows who each session is, and admits only what that user may do.
 *
 * <p>A client of a server with no password has no {@link Login} at all, and its commands pay for a few field reads.
 */
public final class AccessControl implements Rights {
    private static final String NO_AUTH = "NOAUTH Authentication required.";
    private static final long NO_DOUBT = Long.MAX_VALUE;

    private final Executor executor;
    private final Users users;
    private final DenialLog log;

    /** While the users are in doubt, the id of the last client that had connected before that. */
    private long lastTrustedId = NO_DOUBT;

    public AccessControl(CommandTable table, Executor executor, Directives directives, Statistics statistics) {
        this.executor = executor;
        users = new Users(table, directives, this::reviewClients);
        log = new DenialLog(executor.keyspace().clock(), directives, statistics);
        table.add(Group.SERVER, new AclCommands(this, table, log).all());
    }

    public Users users() {
        return users;
    }

    /** Says that the users may be out of date. Whoever they let in from now on stays only if the true ones agree. */
    public void doubtUsers() {
        if (lastTrustedId == NO_DOUBT) {
            lastTrustedId = executor.clients().keySet().stream().reduce(0L, Math::max);
        }
    }

    /** Says that the users are up to date, and closes the sessions that they would not have let in meanwhile. */
    public void confirmUsers() {
        if (lastTrustedId == NO_DOUBT) {
            return;
        }
        lastTrustedId = NO_DOUBT;
        for (Session session : List.copyOf(executor.clients().values())) {
            Login login = session.state(Login.class);
            if (login != null && !login.confirm()) {
                login.revoke();
                disconnect(session);
            }
        }
    }

    /** Whether anyone who connects is let in. */
    public boolean isOpen() {
        return users.defaultUser().isOpen();
    }

    public boolean isAuthenticated(Session session) {
        return isOpen() || session.state(Login.class) != null;
    }

    /** Signs the caller in as the named user. After a failure it remains the user that it was. */
    public void authenticate(Call call, String name, Slice password) {
        // Hashing comes first, so that the time taken doesn't tell which users exist.
        String hash = Passwords.hash(password);
        User user = users.find(name);
        Session session = call.session();
        if (user == null || !user.passwords().accepts(hash) || !user.isEnabled()) {
            log(session, new Denial(Denial.Reason.AUTH, call.text(0), 0), name);
            throw new CommandException("WRONGPASS invalid username-password pair or user is disabled.");
        }
        Login login = session.state(Login.class);
        if (login == null) {
            login = session.attach(new Login(user));
        } else {
            login.become(user);
        }
        login.doubt(lastTrustedId == NO_DOUBT ? null : hash);
    }

    /** As {@link #authenticate(Call, String, Slice)}, for the default user. */
    public void authenticate(Call call, Slice password) {
        if (users.defaultUser().passwords().acceptsAny()) {
            throw Errors.of("AUTH <password> called without any password configured for the default user."
                    + " Are you sure your configuration is correct?");
        }
        authenticate(call, User.DEFAULT, password);
    }

    @Override
    public @Nullable String refusal(Session session, Command command, Request request) {
        Login login = session.state(Login.class);
        if (login == null ? !isOpen() : login.isRevoked()) {
            return command.has(Flag.NO_AUTH) ? null : NO_AUTH;
        }
        User user = login == null ? users.defaultUser() : login.user();
        return user.allowsAll() ? null : refusal(session, user, command, request);
    }

    @Override
    public boolean allowsAll(Session session) {
        return isSignedIn(session) && userOf(session).allowsAll();
    }

    /** Whether the session's user has the rights for a request. Asking leaves nothing in the log. */
    public boolean permits(Session session, Command command, Request request) {
        return userOf(session).check(command, request) == null;
    }

    /** Whether the session's user has, at this moment, a pattern that lets it read the key. */
    public boolean mayRead(Session session, Slice key) {
        return isSignedIn(session) && userOf(session).mayRead(key);
    }

    public String userName(Session session) {
        return userOf(session).name();
    }

    private boolean isSignedIn(Session session) {
        Login login = session.state(Login.class);
        return login == null ? isOpen() : !login.isRevoked();
    }

    User userOf(Session session) {
        Login login = session.state(Login.class);
        return login == null ? users.defaultUser() : login.user();
    }

    private @Nullable String refusal(Session session, User user, Command command, Request request) {
        Denial denial = user.check(command, request);
        if (denial != null) {
            log(session, denial, user.name());
            return denial.reply(user.name());
        }
        String option = Needs.optionReadingAnyKey(command, request);
        return option == null || user.mayReadAnyKeyIn(command, request)
                ? null
                : "ERR " + option + " option of SORT denied due to insufficient ACL permissions.";
    }

    private void log(Session session, Denial denial, String user) {
        String client = new ClientFields(session, executor.keyspace().clock().nowMs()).line();
        log.add(denial, contextOf(session), user, client.strip());
    }

    private String contextOf(Session session) {
        if (executor.running()
                .filter(call -> call.command().group() == Group.SCRIPTING)
                .isPresent()) {
            return "lua";
        }
        return session.state(Transaction.class) == null ? "toplevel" : "multi";
    }

    /** Brings every client in line with the users as they are now. */
    private void reviewClients(User formerDefault) {
        for (Session session : List.copyOf(executor.clients().values())) {
            if (session.state(Login.class) == null && formerDefault.isOpen() && !isOpen()) {
                if (session.id() > lastTrustedId) {
                    // The password may have been set, elsewhere, before this client connected.
                    disconnect(session);
                    continue;
                }
                // Clients that connected while no password was needed stay signed in when one is set.
                session.attach(new Login(formerDefault));
            }
            Login login = session.state(Login.class);
            User user = users.find(userOf(session).name());
            if (login != null && user != null) {
                login.become(user);
            } else if (login != null) {
                login.revoke();
            }
            if (user == null || !mayKeepListening(session, user)) {
                disconnect(session);
            }
        }
    }

    /** In a consensus group such a command waits for the leader. */
    private static boolean isChangingUsers(@Nullable Command command) {
        return command != null && command.usage().firstWord().equals("acl");
    }

    private static boolean mayKeepListening(Session session, User user) {
        Subscriber subscriber = session.state(Subscriber.class);
        return subscriber == null
                || Stream.of(Topic.values())
                        .allMatch(topic -> subscriber.names(topic).stream()
                                .allMatch(name -> user.mayListenTo(name, topic == Topic.PATTERN)));
    }

    /** Closes a session. If its own command may be what changed the users, it gets its reply first. */
    private void disconnect(Session session) {
        Suspension waiting = session.suspension();
        if (executor.running().filter(call -> call.session().equals(session)).isPresent()) {
            session.peer().closeAfterReplies();
        } else if (waiting != null && isChangingUsers(session.lastCommand())) {
            waiting.onEnd(session.peer()::closeAfterReplies);
        } else {
            session.peer().close();
        }
    }
}
