package dev.ebb.cli.client;

import dev.ebb.base.bytes.Slice;
import dev.ebb.client.Client;
import dev.ebb.resp.Reply;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs commands and prints their replies. After a lost connection, the next command opens a new one. */
final class CliSession implements Closeable {
    private final ReplyPrinter printer;
    private ServerAddress target;
    private @Nullable Client client;

    CliSession(ServerAddress target, ReplyPrinter printer) {
        this.target = target;
        this.printer = printer;
    }

    String prompt() {
        return target.address() + (target.database() == 0 ? "" : "[" + target.database() + "]") + "> ";
    }

    Client connect() throws IOException {
        if (client == null) {
            client = target.connect();
        }
        return client;
    }

    /** Says whether the command succeeded. SUBSCRIBE and MONITOR go on printing until the connection ends. */
    boolean run(List<Slice> command) throws IOException {
        try {
            Client connection = connect();
            connection.send(command);
            return printReplies(connection, command);
        } catch (IOException e) {
            close();
            // A server that shuts down hangs up in place of a reply.
            if (e instanceof EOFException && isOneOf(command.get(0), "shutdown")) {
                return true;
            }
            throw e;
        }
    }

    private boolean printReplies(Client connection, List<Slice> command) throws IOException {
        Slice name = command.get(0);
        boolean subscribes = isOneOf(name, "subscribe", "psubscribe", "ssubscribe");
        boolean unsubscribes = isOneOf(name, "unsubscribe", "punsubscribe", "sunsubscribe");
        Reply reply = subscribes || unsubscribes ? connection.read() : readPastPushes(connection);
        printer.print(repliesWithReport(command) ? asReport(reply) : reply);
        if (reply instanceof Reply.Failure) {
            return false;
        }
        if (subscribes || name.is("monitor")) {
            printUntilClosed(connection);
        } else if (unsubscribes) {
            // Each channel named has a reply of its own.
            for (int channel = 2; channel < command.size(); channel++) {
                printer.print(connection.read());
            }
        } else if (name.is("select") && reply.equals(Reply.ok())) {
            target = target.withDatabase(Integer.parseInt(command.get(1).toString()));
        }
        return true;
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
        return command.get(0).is("info")
                || (command.size() > 1
                        && isOneOf(command.get(0), "client", "memory", "latency")
                        && isOneOf(command.get(1), "list", "info", "doctor"));
    }

    private static Reply asReport(Reply reply) {
        return reply instanceof Reply.Bulk bulk ? new Reply.Verbatim("txt", bulk.bytes()) : reply;
    }

    private static boolean isOneOf(Slice word, String... keywords) {
        return Stream.of(keywords).anyMatch(word::is);
    }

    @Override
    public void close() throws IOException {
        Client open = client;
        client = null;
        if (open != null) {
            open.close();
        }
    }
}
