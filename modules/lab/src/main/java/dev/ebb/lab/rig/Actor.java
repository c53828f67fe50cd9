package dev.ebb.lab.rig;

import dev.ebb.client.Client;
import dev.ebb.client.HostPort;
import dev.ebb.client.Redirect;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.Recorder;
import dev.ebb.resp.Reply;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A client of a drill, for one thread. It keeps its connection until that fails, and then asks its {@link Gateway} where
 * to connect. In a sharded cluster it follows MOVED and ASK, and so its keys should all be in one slot.
 */
public final class Actor implements Closeable {
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMillis(20);

    /** These errors mean that a command did not run. After any other error, it may have changed something. */
    private static final Pattern REFUSAL =
            Pattern.compile("(READONLY|NOREPLICAS|LOADING|MASTERDOWN|MISCONF|TRYAGAIN|CLUSTERDOWN) .*");

    /** Nodes that disagree may send a client round in a circle. */
    private static final int MAX_REDIRECTS = 5;

    /** @param reply nil unless the outcome is OK */
    public record Answer(Event.Outcome outcome, Reply reply, long startUs, long endUs) {
        public boolean isOk() {
            return outcome == Event.Outcome.OK;
        }

        /** The reply as a number, or {@link Event#NONE} for nil. */
        public long value() {
            return reply instanceof Reply.Nil ? Event.NONE : Long.parseLong(reply.text());
        }
    }

    private final String name;
    private final Recorder recorder;
    private final Supplier<? extends Gateway> server;
    private final Duration timeout;
    private final Map<HostPort, Client> connections = new HashMap<>();

    /** The node that the gateway named, and the one that gets the next command. They differ after a MOVED. */
    private @Nullable HostPort located;

    private @Nullable HostPort owner;

    /** The node that ran the last command, which after an ASK is not the owner. */
    private @Nullable HostPort lastUsed;

    private String lastProblem = "";
    private boolean checksRole;

    public Actor(String name, Recorder recorder, Supplier<? extends Gateway> server, Duration timeout) {
        this.name = name;
        this.recorder = recorder;
        this.server = server;
        this.timeout = timeout;
    }

    /** Has it check each new connection with ROLE, as a client that uses Sentinel does. */
    public Actor onPrimaryOnly() {
        checksRole = true;
        return this;
    }

    public String name() {
        return name;
    }

    /** Why the latest command that failed did so. */
    public String lastProblem() {
        return lastProblem;
    }

    /**
     * Sends a command, and sends it again only after a redirect, so it runs at most once. It never throws, since failures
     * are what drills are about.
     */
    public Answer ask(String... command) {
        Gateway gateway = server.get();
        gateway.awaitTurn();
        if (located != null && gateway.hasMovedFrom(located)) {
            close();
        }
        Answer answer = send(gateway, owner, command);
        gateway.observe(answer);
        return pauseIfFailed(answer);
    }

    /** Runs a command that has to succeed. */
    public Reply call(String... command) throws IOException {
        Answer answer = ask(command);
        if (!answer.isOk()) {
            throw new IOException(command[0] + " failed: " + lastProblem);
        }
        return answer.reply;
    }

    /** Follows a write with WAIT. Without enough replicas in time its outcome is unknown, since it is not undone. */
    public Answer confirm(Answer write, int replicas) {
        if (!write.isOk() || replicas == 0) {
            return write;
        }
        // WAIT covers only the writes of its own connection, so it goes where the write went.
        Answer wait = pauseIfFailed(send(
                server.get(), lastUsed, "WAIT", Integer.toString(replicas), Long.toString(timeout.toMillis() / 2)));
        if (wait.isOk() && wait.value() >= replicas) {
            return new Answer(Event.Outcome.OK, write.reply, write.startUs, wait.endUs);
        }
        close();
        return new Answer(Event.Outcome.UNKNOWN, Reply.nil(), write.startUs, wait.endUs);
    }

    public void note(Answer answer, Event.Kind kind, String subject, long value) {
        recorder.add(new Event(name, kind, subject, value, answer.startUs, answer.endUs, answer.outcome));
    }

    /** Sets a key, and records the latest that its deadline can be. */
    public Answer setExpiring(String key, Duration ttl) {
        Answer answer = ask("SET", key, "1", "PX", Long.toString(ttl.toMillis()));
        if (answer.isOk()) {
            // Servers count in whole milliseconds, and keep a key until the end of its last millisecond.
            long deadlineUs = answer.endUs + (ttl.toMillis() + 2) * 1000;
            recorder.add(
                    new Event(name, Event.Kind.LIFETIME, key, Event.NONE, answer.startUs, deadlineUs, answer.outcome));
        }
        return answer;
    }

    /** Reads a key that holds a number, and records the read in the history. */
    public Answer read(String key) {
        Answer answer = ask("GET", key);
        note(answer, Event.Kind.READ, key, answer.value());
        return answer;
    }

    /** The next command connects afresh. */
    @Override
    public void close() {
        connections.values().forEach(Client::close);
        connections.clear();
        located = null;
        owner = null;
    }

    /** @param first null to ask the gateway */
    private Answer send(Gateway gateway, @Nullable HostPort first, String... command) {
        long startUs = recorder.nowUs();
        Event.Outcome outcome = Event.Outcome.REFUSED;
        try {
            HostPort node = first == null ? locate(gateway) : first;
            boolean isAsking = false;
            for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
                Client client = connectionTo(gateway, node);
                if (isAsking) {
                    client.call("ASKING");
                }
                lastUsed = node;
                outcome = Event.Outcome.UNKNOWN;
                Reply reply = client.ask(command);
                if (!(reply instanceof Reply.Failure)) {
                    return new Answer(Event.Outcome.OK, reply, startUs, recorder.nowUs());
                }
                lastProblem = reply.text();
                Optional<Redirect> redirect = Redirect.in(reply, node);
                if (redirect.isPresent() || REFUSAL.matcher(reply.text()).matches()) {
                    outcome = Event.Outcome.REFUSED;
                }
                if (redirect.isEmpty()) {
                    break;
                }
                node = redirect.get().node();
                isAsking = redirect.get().isAsk();
                owner = isAsking ? owner : node;
            }
        } catch (IOException e) {
            // The outcome already tells whether the command was sent.
            lastProblem = String.valueOf(e.getMessage());
        }
        return new Answer(outcome, Reply.nil(), startUs, recorder.nowUs());
    }

    private HostPort locate(Gateway gateway) throws IOException {
        HostPort node = gateway.locate();
        located = node;
        owner = node;
        return node;
    }

    private Client connectionTo(Gateway gateway, HostPort node) throws IOException {
        Client client = connections.get(node);
        if (client == null) {
            client = gateway.connect(node, timeout);
            connections.put(node, client);
            if (checksRole && !client.call("ROLE").items().get(0).text().equals("master")) {
                throw new IOException("it is not the primary");
            }
        }
        return client;
    }

    private Answer pauseIfFailed(Answer answer) {
        if (!answer.isOk()) {
            close();
            Rig.pass(PAUSE_AFTER_FAILURE);
        }
        return answer;
    }
}
