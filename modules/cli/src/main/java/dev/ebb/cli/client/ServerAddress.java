package dev.ebb.cli.client;

import dev.ebb.base.bytes.Slice;
import dev.ebb.client.Client;
import dev.ebb.client.ClientLogin;
import dev.ebb.client.Connector;
import dev.ebb.client.HostPort;
import dev.ebb.client.SocketSource;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The server that a session connects to, and the AUTH, HELLO and SELECT that it sends first. */
record ServerAddress(HostPort server, int database, ClientLogin login, boolean isResp3, Duration replyTimeout)
        implements Connector {
    ServerAddress at(HostPort node) {
        return new ServerAddress(node, database, login, isResp3, replyTimeout);
    }

    ServerAddress withReplyTimeout(Duration timeout) {
        return new ServerAddress(server, database, login, isResp3, timeout);
    }

    /** What a new connection must send to be like one on which this command has succeeded. */
    ServerAddress after(List<Slice> command) {
        Slice name = command.get(0);
        if (name.is("reset")) {
            return new ServerAddress(server, 0, login, false, replyTimeout).as(null, null);
        } else if (command.size() == 1) {
            return this;
        } else if (name.is("select")) {
            return new ServerAddress(server, Integer.parseInt(command.get(1).toString()), login, isResp3, replyTimeout);
        } else if (name.is("auth")) {
            return as(
                    command.size() > 2 ? command.get(1).toString() : null,
                    command.get(command.size() - 1).toString());
        }
        return name.is("hello") ? afterHello(command) : this;
    }

    @Override
    public String address() {
        return server.toString();
    }

    @Override
    public Client connect() throws IOException {
        return connect(socket -> {});
    }

    /** @param observer gets the socket before it connects, so that another thread can close it to end any wait */
    Client connect(Consumer<Socket> observer) throws IOException {
        SocketSource observed = () -> {
            Socket socket = login.sockets().newSocket();
            observer.accept(socket);
            return socket;
        };
        Client client = new ClientLogin(login.user(), login.password(), observed).connect(server, replyTimeout);
        try {
            if (isResp3) {
                client.call("HELLO", "3");
            }
            if (database != 0) {
                client.call("SELECT", Integer.toString(database));
            }
            return client;
        } catch (IOException e) {
            client.close();
            throw e;
        }
    }

    /** The command is {@code HELLO protocol [AUTH user password] [SETNAME name]}, with its options in any order. */
    private ServerAddress afterHello(List<Slice> command) {
        var greeted = new ServerAddress(
                server, database, login, command.get(1).toString().equals("3"), replyTimeout);
        for (int option = 2; option + 2 < command.size(); option += 2) {
            if (command.get(option).is("auth")) {
                return greeted.as(
                        command.get(option + 1).toString(),
                        command.get(option + 2).toString());
            }
        }
        return greeted;
    }

    private ServerAddress as(@Nullable String user, @Nullable String password) {
        return new ServerAddress(
                server, database, new ClientLogin(user, password, login.sockets()), isResp3, replyTimeout);
    }
}
