package dev.ebb.commands.connection;

import static dev.ebb.commands.declaration.Flag.ALLOW_BUSY;
import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.NO_AUTH;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;
import static dev.ebb.commands.declaration.Flag.UNQUEUED;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.Errors;
import dev.ebb.commands.ReplyMode;
import dev.ebb.commands.Session;
import dev.ebb.commands.acl.AccessControl;
import dev.ebb.resp.RespWriter;
import java.util.List;

/** Greeting, probing and leaving. */
public final class ConnectionCommands {
    /** Clients choose features by this, so it names the Redis whose commands Ebb has. */
    public static final String REDIS_VERSION = "7.4.0";

    private ConnectionCommands() {}

    public static List<Command.Declaration> all(AccessControl access) {
        return List.of(
                Command.of("AUTH [username] password")
                        .summary("Makes the connection that user's, or the default user's.")
                        .flags(NOSCRIPT, LOADING, STALE, FAST, NO_AUTH, ALLOW_BUSY, UNGATED)
                        .handler(call -> auth(call, access)),
                Command.of("HELLO [protover [AUTH username password] [SETNAME clientname]]")
                        .summary("Chooses the protocol, and describes the server.")
                        .flags(NOSCRIPT, LOADING, STALE, FAST, NO_AUTH, ALLOW_BUSY, UNGATED)
                        .handler(call -> hello(call, access)),
                Command.of("PING [message]")
                        .summary("Replies with PONG, or with the message.")
                        .flags(FAST, UNGATED)
                        .handler(ConnectionCommands::ping),
                Command.of("ECHO message")
                        .summary("Replies with the message.")
                        .flags(LOADING, STALE, FAST, UNGATED)
                        .handler(call -> call.reply().bulk(call.word(1))),
                Command.of("SELECT index")
                        .summary("Chooses the database for the commands that follow.")
                        .flags(LOADING, STALE, FAST, UNGATED)
                        .handler(ConnectionCommands::select),
                Command.of("RESET")
                        .summary("Returns the connection to the state of a new one.")
                        .flags(NOSCRIPT, LOADING, STALE, FAST, NO_AUTH, ALLOW_BUSY, UNGATED, UNQUEUED)
                        .handler(ConnectionCommands::reset),
                Command.of("QUIT")
                        .atLeast(1)
                        .summary("Closes the connection after its replies.")
                        .flags(NOSCRIPT, LOADING, STALE, FAST, NO_AUTH, ALLOW_BUSY, UNGATED, UNQUEUED)
                        .handler(ConnectionCommands::quit));
    }

    private static void auth(Call call, AccessControl access) {
        switch (call.size()) {
            case 2 -> access.authenticate(call, call.word(1));
            case 3 -> access.authenticate(call, call.text(1), call.word(2));
            default -> throw Errors.syntax();
        }
        call.reply().ok();
    }

    private static void hello(Call call, AccessControl access) {
        long protocol = call.size() == 1
                ? call.reply().protocol()
                : call.integer(1, "Protocol version is not an integer or out of range");
        if (protocol < 2 || protocol > 3) {
            throw new CommandException("NOPROTO unsupported protocol version");
        }
        String name = call.session().name();
        int userAt = 0;
        int at = 2;
        while (at < call.size()) {
            if (call.is(at, "auth") && at + 2 < call.size()) {
                userAt = at + 1;
                at += 3;
            } else if (call.is(at, "setname") && at + 1 < call.size()) {
                name = clientName(call.text(at + 1));
                at += 2;
            } else {
                throw Errors.of("Syntax error in HELLO option '" + call.text(at) + "'");
            }
        }
        if (userAt > 0) {
            access.authenticate(call, call.text(userAt), call.word(userAt + 1));
        }
        if (!access.isAuthenticated(call.session())) {
            throw new CommandException("NOAUTH HELLO must be called with the client already authenticated,"
                    + " or with its AUTH <user> <pass> option");
        }
        call.session().name(name);
        call.reply().protocol((int) protocol);
        describeServer(call, call.reply());
    }

    private static String clientName(String given) {
        if (!given.matches("[!-~]*")) {
            throw Errors.of("Client names cannot contain spaces, newlines or special characters.");
        }
        return given;
    }

    private static void describeServer(Call call, RespWriter reply) {
        reply.map(7);
        reply.bulk("server");
        reply.bulk("redis");
        reply.bulk("version");
        reply.bulk(REDIS_VERSION);
        reply.bulk("proto");
        reply.integer(reply.protocol());
        reply.bulk("id");
        reply.integer(call.session().id());
        reply.bulk("mode");
        reply.bulk(call.keyspace().slots().mode());
        reply.bulk("role");
        reply.bulk(call.keyspace().rules().isReplica() ? "replica" : "master");
        reply.bulk("modules");
        reply.array(0);
    }

    private static void ping(Call call) {
        if (call.size() > 2) {
            throw Errors.wrongArity(call.command());
        }
        if (call.session().isOnlyListening()) {
            call.reply().bulks(List.of(Slice.of("pong"), call.size() == 2 ? call.word(1) : new Slice()));
        } else if (call.size() == 2) {
            call.reply().bulk(call.word(1));
        } else {
            call.reply().status("PONG");
        }
    }

    private static void select(Call call) {
        call.session().select(call.database(call.integer(1)));
        call.reply().ok();
    }

    private static void reset(Call call) {
        Session session = call.session();
        session.states().stream().filter(state -> !state.survivesReset()).forEach(session::detach);
        session.select(call.database(0));
        session.name("");
        session.replyMode(ReplyMode.ON);
        session.touchesKeys(true);
        call.reply().protocol(2);
        call.reply().status("RESET");
    }

    private static void quit(Call call) {
        call.reply().ok();
        call.session().peer().closeAfterReplies();
    }
}
