package dev.ebb.cli.client;

import dev.ebb.base.bytes.Slice;
import dev.ebb.client.Client;
import dev.ebb.client.Redirect;
import dev.ebb.resp.Reply;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs commands and prints their replies.
 *
 * <p>A session outlives its connection: it opens a new one to follow a redirect, and for the first command after a
 * connection was lost. The new one gets the login, protocol and database that the old one had last. One thread uses a
 * session, but any may call {@link #interrupt}.
 */
final class CliSession implements Closeable {
    /** Nodes that disagree may send a client round in a circle. */
    static final int MAX_REDIRECTS = 16;

    /** What to do with a cluster's MOVED and ASK. */
    enum Redirects {
        PRINT_AS_ERRORS,
        FOLLOW,
        FOLLOW_AND_ANNOUNCE
    }

    private final ReplyPrinter printer;
    private final Redirects redirects;
    private ServerAddress target;
    private @Nullable Client client;
    private volatile @Nullable Socket newestSocket;
    private boolean isInTransaction;

    CliSession(ServerAddress target, ReplyPrinter printer, Redirects redirects) {
        this.target = target;
        this.printer = printer;
        this.redirects = redirects;
    }

    ServerAddress target() {
        return target;
    }

    String prompt() {
        return target.address()
                + (target.database() == 0 ? "" : "[" + target.database() + "]")
                + (isInTransaction ? "(TX)> " : "> ");
    }

    Client connect() throws IOException {
        return client == null ? connectTo(target) : client;
    }

    /** Says whether the command succeeded. SUBSCRIBE and MONITOR go on printing until the connection ends. */
    boolean run(List<Slice> command) throws IOException {
        try {
            if (client == null && command.get(0).is("auth")) {
                // The password that is remembered may be the very reason why there is no connection.
                connectTo(target.after(command));
            }
            return printReplies(command, followRedirects(command, ask(command)));
        } catch (IOException e) {
            close();
            // A server that shuts down hangs up in place of a reply.
            if (e instanceof EOFException && isOneOf(command.get(0), "shutdown")) {
                return true;
            }
            throw e;
        }
    }

    /** Makes a command that is waiting fail. Hanging up is the only way to take back a blocking command. */
    void interrupt() {
        Socket socket = newestSocket;
        try {
            if (socket != null) {
                socket.close();
            }
        } catch (IOException e) {
            // The socket is gone either way.
        }
    }

    private Client connectTo(ServerAddress address) throws IOException {
        close();
        Client opened = address.connect(socket -> newestSocket = socket);
        client = opened;
        target = address;
        return opened;
    }

    /** Sends the command, and returns its first reply. */
    private Reply ask(List<Slice> command) throws IOException {
        Client connection = connect();
        connection.send(command);
        return subscribes(command) || unsubscribes(command) ? connection.read() : readPastPushes(connection);
    }

    private Reply followRedirects(List<Slice> command, Reply first) throws IOException {
        // The other node knows nothing of the MULTI, and would run a part of the transaction at once.
        if (redirects == Redirects.PRINT_AS_ERRORS || isInTransaction) {
            return first;
        }
        Reply reply = first;
        for (int i = 0; i < MAX_REDIRECTS; i++) {
            Optional<Redirect> redirect = Redirect.in(reply, target.server());
            if (redirect.isEmpty()) {
                break;
            }
            follow(redirect.get());
            reply = ask(command);
        }
        return reply;
    }

    private void follow(Redirect redirect) throws IOException {
        if (redirects == Redirects.FOLLOW_AND_ANNOUNCE) {
            printer.print(
                    new Reply.Status("-> Redirected to slot [" + redirect.slot() + "] located at " + redirect.node()));
        }
        Client connection = connectTo(target.at(redirect.node()));
        if (redirect.isAsk()) {
            connection.call("ASKING");
        }
    }

    private boolean printReplies(List<Slice> command, Reply first) throws IOException {
        Slice name = command.get(0);
        printer.print(repliesWithReport(command) ? asReport(first) : first);
        if (isOneOf(name, "exec", "discard", "reset")) {
            isInTransaction = false;
        }
        if (first instanceof Reply.Failure) {
            return false;
        }
        if (subscribes(command) || name.is("monitor")) {
            printUntilClosed(connect());
        } else if (unsubscribes(command)) {
            // Each channel named has a reply of its own.
            for (int channel = 2; channel < command.size(); channel++) {
                printer.print(connect().read());
            }
        } else if (!isInTransaction) {
            isInTransaction = name.is("multi");
            target = target.after(command);
        }
        return true;
    }

    private static boolean subscribes(List<Slice> command) {
        return isOneOf(command.get(0), "subscribe", "psubscribe", "ssubscribe");
    }

    private static boolean unsubscribes(List<Slice> command) {
        return isOneOf(command.get(0), "unsubscribe", "punsubscribe", "sunsubscribe");
    }

    private Reply readPastPushes(Client connection) throws IOException {
        Reply reply = connection.read();
        while (reply instanceof Reply.Aggregate aggregate && aggregate.shape() == Reply.Shape.PUSH) {
            printer.print(reply);
            reply = connection.read();
        }
        return reply;
    }

    private void printUntilClosed(Client connection) throws IOException {
        while (true) {
            printer.print(connection.read());
        }
    }

    /** Whether the reply is lines of text for people, which RESP2 cannot mark as such. */
    private static boolean repliesWithReport(List<Slice> command) {
        return isOneOf(command.get(0), "info", "lolwut")
                || (command.size() > 1
                        && isOneOf(command.get(0), "client", "cluster", "memory", "latency")
                        && isOneOf(command.get(1), "list", "info", "nodes", "doctor", "graph", "malloc-stats"));
    }

    private static Reply asReport(Reply reply) {
        return reply instanceof Reply.Bulk bulk ? new Reply.Verbatim("txt", bulk.bytes()) : reply;
    }

    private static boolean isOneOf(Slice word, String... keywords) {
        return Stream.of(keywords).anyMatch(word::is);
    }

    @Override
    public void close() {
        Client open = client;
        client = null;
        isInTransaction = false;
        if (open != null) {
            open.close();
        }
    }
}
