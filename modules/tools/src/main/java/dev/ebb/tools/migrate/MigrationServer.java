package dev.ebb.tools.migrate;

import dev.ebb.base.bytes.Slice;
import dev.ebb.client.Client;
import dev.ebb.client.ClientLogin;
import dev.ebb.client.Deployment;
import dev.ebb.client.HostPort;
import dev.ebb.client.Info;
import dev.ebb.client.Remote;
import dev.ebb.client.ReplyTexts;
import dev.ebb.client.ServerUrl;
import dev.ebb.resp.Reply;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * FROM or TO, or one shard of either. It connects when it is first asked, and again after a failure, so that a step can
 * still learn and mend the servers' state when something has gone wrong. Its errors name the server and hold no secret.
 */
final class MigrationServer implements Closeable {
    private final String label;
    private final Duration timeout;
    private Remote remote;
    private @Nullable Client client;

    /** A migration takes all databases, so one that the URL names is dropped. */
    MigrationServer(String label, Remote remote, Duration timeout) {
        this.label = label;
        this.timeout = timeout;
        this.remote = at(remote.url().server(), remote);
    }

    Remote remote() {
        return remote;
    }

    HostPort address() {
        return remote.url().server();
    }

    /** The address at which it sees this tool's connection arrive. Behind a tunnel or NAT, that is not its URL's. */
    HostPort ownAddress() throws IOException {
        return HostPort.parse(call("CLIENT", "INFO").text().replaceFirst("(?s).* laddr=(\\S+).*", "$1"));
    }

    boolean isTls() {
        return remote.url().isTls();
    }

    String user() {
        return Objects.requireNonNullElse(remote.login().user(), "default");
    }

    /** From now on, signs in with the user and the password that the other server takes. */
    void signInLike(MigrationServer other) {
        ClientLogin theirs = other.remote.login();
        remote = new Remote(
                remote.url(),
                new ClientLogin(theirs.user(), theirs.password(), remote.login().sockets()));
        close();
    }

    /** The primary of each shard, or this server again if it has no shards. The caller closes them. */
    List<MigrationServer> primaries() throws IOException {
        try (Deployment deployment = remote.open()) {
            return deployment.shards().keySet().stream()
                    .map(node -> new MigrationServer(label, at(node, remote), timeout))
                    .toList();
        }
    }

    /** An error reply is returned like any other. */
    Reply ask(String... command) throws IOException {
        return askAll(List.of(Stream.of(command).map(Slice::of).toList())).get(0);
    }

    List<Reply> askAll(List<List<Slice>> commands) throws IOException {
        try {
            if (client == null) {
                client = remote.login().connect(address(), timeout);
            }
            return client.pipeline(commands);
        } catch (IOException e) {
            close();
            throw new IOException(this + ": " + withoutSecrets(String.valueOf(e.getMessage())), e);
        }
    }

    Reply call(String... command) throws IOException {
        return require(command[0], ask(command));
    }

    Reply require(String what, Reply reply) throws IOException {
        if (reply instanceof Reply.Failure) {
            throw new IOException(this + " refused " + what + ": " + withoutSecrets(reply.text()));
        }
        return reply;
    }

    /** The strings in a reply, or none if the command is refused. */
    List<String> askForList(String... command) throws IOException {
        return ask(command) instanceof Reply.Aggregate list
                ? list.items().stream()
                        .map(item -> item instanceof Reply.Nil ? "" : item.text())
                        .toList()
                : List.of();
    }

    Info info(String... sections) throws IOException {
        return Info.parse(
                call(Stream.concat(Stream.of("INFO"), Stream.of(sections)).toArray(String[]::new))
                        .text());
    }

    ReplicationStatus replication() throws IOException {
        return new ReplicationStatus(info("replication"));
    }

    boolean isSharded() throws IOException {
        return info("cluster").says("cluster_enabled", "1");
    }

    boolean isGroupMember() throws IOException {
        return info().has("consensus_term");
    }

    /** False if the server says that it has no command of that name, as it does for one that it has renamed. */
    boolean offers(String command) throws IOException {
        return !(ask("COMMAND", "INFO", command) instanceof Reply.Aggregate entries
                && entries.items().equals(List.of(Reply.nil())));
    }

    /** Whether COMMAND INFO gives the command this flag. */
    boolean hasFlag(String command, String flag) throws IOException {
        return ask("COMMAND", "INFO", command) instanceof Reply.Aggregate entries
                && !entries.items().isEmpty()
                && entries.items().get(0) instanceof Reply.Aggregate entry
                && entry.items().get(2).items().stream()
                        .anyMatch(each -> each.text().equals(flag));
    }

    /** All its settings, or none if it does not offer CONFIG, as hosted services don't. */
    Map<String, String> settings() throws IOException {
        List<String> words = askForList("CONFIG", "GET", "*");
        Map<String, String> settings = new HashMap<>();
        for (int i = 0; i + 1 < words.size(); i += 2) {
            settings.put(words.get(i), words.get(i + 1));
        }
        return settings;
    }

    void configure(String directive, String value) throws IOException {
        require("CONFIG SET " + directive, ask("CONFIG", "SET", directive, value));
    }

    /** The settings with which another server signs in here as a replica. */
    Map<String, String> linkSettings() {
        ClientLogin login = remote.login();
        return Map.of(
                "masteruser", Objects.toString(login.user(), ""),
                // A user with no password takes any, and a replica that has none would not send AUTH at all.
                "masterauth", Objects.toString(login.password(), login.user() == null ? "" : "any"),
                "tls-replication", isTls() ? "yes" : "no");
    }

    /** Drops the connection. The next command opens another. */
    @Override
    public void close() {
        if (client != null) {
            client.close();
            client = null;
        }
    }

    @Override
    public String toString() {
        return label + " (" + address() + ")";
    }

    private static Remote at(HostPort node, Remote remote) {
        return new Remote(new ServerUrl(node, remote.url().isTls(), null, null, null), remote.login());
    }

    /** An unknown command's error repeats its arguments, and an ACL error may repeat a password's hash. */
    private static String withoutSecrets(String error) {
        return ReplyTexts.withoutArguments(error).replaceAll("#\\p{XDigit}{64}", "#...");
    }
}
