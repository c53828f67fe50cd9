package dev.ebb.commands.clients;

import static dev.ebb.commands.declaration.Flag.ADMIN;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.STALE;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Executor;
import dev.ebb.commands.Session;
import dev.ebb.commands.Suspension;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Listing other clients, closing them, and ending their waits. */
public final class OtherClientCommands {
    private final Executor executor;
    private final Predicate<String> isUser;

    public OtherClientCommands(Executor executor, Predicate<String> isUser) {
        this.executor = executor;
        this.isUser = isUser;
    }

    public List<Command.Declaration> all() {
        return List.of(
                admin(
                        "LIST [TYPE <NORMAL | MASTER | REPLICA | PUBSUB> | ID client-id [client-id ...]]",
                        "Describes the connections, one a line.",
                        this::list),
                admin(
                                "KILL <address | [ID client-id] [TYPE type] [USER username] [ADDR address] [LADDR address] [SKIPME <YES | NO>] [MAXAGE seconds]>",
                                "Closes the connections that match every filter.",
                                this::kill)
                        .atLeast(3),
                admin("UNBLOCK client-id [TIMEOUT | ERROR]", "Ends a client's blocking command.", this::unblock));
    }

    static Command.Declaration admin(String usage, String summary, Consumer<Call> handler) {
        return Command.of("CLIENT|" + usage)
                .summary(summary)
                .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                .handler(handler);
    }

    private void list(Call call) {
        Predicate<ClientFields> filter = client -> true;
        if (call.size() == 4 && call.is(2, "type")) {
            filter = ClientFields.ofType(call, 3);
        } else if (call.size() > 3 && call.is(2, "id")) {
            Set<Long> ids = call.wordsFrom(3).stream()
                    .map(id -> Call.parseInteger(id, "Invalid client ID"))
                    .collect(Collectors.toSet());
            filter = client -> ids.contains(client.session().id());
        } else if (call.size() > 2) {
            throw Errors.syntax();
        }
        StringBuilder lines = new StringBuilder();
        ClientFields.of(executor.clients().values(), call).filter(filter).forEach(client -> client.appendLineTo(lines));
        call.reply().verbatim(lines.toString());
    }

    private void kill(Call call) {
        if (call.size() == 3) {
            if (close(call, executor.clients().values(), isAt(call.text(2))) == 0) {
                throw Errors.of("No such client");
            }
            call.reply().ok();
            return;
        }
        Predicate<ClientFields> filter = client -> true;
        Collection<Session> candidates = executor.clients().values();
        boolean sparesCaller = true;
        for (int i = 2; i < call.size(); i += 2) {
            if (call.is(i, "skipme") && (call.is(i + 1, "yes") || call.is(i + 1, "no"))) {
                sparesCaller = call.is(i + 1, "yes");
            } else if (call.is(i, "id")) {
                long id = call.integer(i + 1, 1, Long.MAX_VALUE, "client-id should be greater than 0");
                Session named = executor.clients().get(id);
                candidates = named == null ? List.of() : List.of(named);
                filter = filter.and(client -> client.session().id() == id);
            } else {
                filter = filter.and(filterAt(call, i));
            }
        }
        call.reply()
                .integer(close(
                        call,
                        candidates,
                        sparesCaller ? filter.and(client -> !client.session().equals(call.session())) : filter));
    }

    private Predicate<ClientFields> filterAt(Call call, int index) {
        String value = call.text(index + 1);
        return switch (call.keyword(index)) {
            case "type" -> ClientFields.ofType(call, index + 1);
            case "addr" -> isAt(value);
            case "laddr" -> has("laddr", value);
            case "user" -> {
                if (!isUser.test(value)) {
                    throw Errors.of("No such user '" + value + "'");
                }
                yield has("user", value);
            }
            case "maxage" -> {
                long seconds = call.integer(index + 1, 1, Long.MAX_VALUE, "maxage should be greater than 0");
                yield client -> Long.parseLong(client.get("age")) >= seconds;
            }
            default -> throw Errors.syntax();
        };
    }

    private static Predicate<ClientFields> isAt(String address) {
        return client -> client.session().peer().address().equals(address);
    }

    private static Predicate<ClientFields> has(String field, String value) {
        return client -> client.get(field).equals(value);
    }

    private static int close(Call call, Collection<Session> candidates, Predicate<ClientFields> filter) {
        List<Session> matching = ClientFields.of(candidates, call)
                .filter(filter)
                .map(ClientFields::session)
                .toList();
        for (Session session : matching) {
            if (session.equals(call.session())) {
                session.peer().closeAfterReplies();
            } else {
                session.peer().close();
            }
        }
        return matching.size();
    }

    private void unblock(Call call) {
        if (call.size() > 4) {
            throw Errors.syntax();
        }
        if (call.size() == 4 && !call.is(3, "timeout") && !call.is(3, "error")) {
            throw Errors.of("CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
        }
        Session session = executor.clients().get(call.integer(2));
        Suspension wait = session == null ? null : session.suspension();
        if (wait == null || !wait.isOpenEnded()) {
            call.reply().flag(false);
            return;
        }
        if (call.is(3, "error")) {
            wait.resume(reply -> reply.error("UNBLOCKED client unblocked via CLIENT UNBLOCK"));
        } else {
            wait.timeOut();
        }
        call.reply().flag(true);
    }
}
