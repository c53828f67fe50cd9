package dev.ebb.lab.rig;

import dev.ebb.client.Client;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.Recorder;
import dev.ebb.resp.Reply;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A client of a drill, for one thread. It keeps its connection until that fails, and then asks where to connect. */
public final class Actor implements Closeable {
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMillis(20);

    /** These errors mean that a command did not run. After any other error, it may have changed something. */
    private static final Pattern REFUSAL =
            Pattern.compile("(READONLY|NOREPLICAS|LOADING|MASTERDOWN|MISCONF|TRYAGAIN|CLUSTERDOWN) .*");

    private static final Pattern REDIRECT = Pattern.compile("(MOVED|ASK) .*");

    /** @param reply nil unless the outcome is OK, or the command was refused with MOVED or ASK */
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
    private final Supplier<RigNode> server;
    private final Duration timeout;
    private @Nullable Client client;
    private boolean checksRole;

    public Actor(String name, Recorder recorder, Supplier<RigNode> server, Duration timeout) {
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

    /** Sends a command once. It never throws, since failures are what drills are about. */
    public Answer ask(String... command) {
        long startUs = recorder.nowUs();
        Event.Outcome outcome = Event.Outcome.REFUSED;
        try {
            if (client == null) {
                client = Client.connect(Loopback.HOST, server.get().port(), timeout);
                if (checksRole && !client.call("ROLE").items().get(0).text().equals("master")) {
                    throw new IOException("it is not the primary");
                }
            }
            outcome = Event.Outcome.UNKNOWN;
            Reply reply = client.ask(command);
            if (!(reply instanceof Reply.Failure)) {
                return new Answer(Event.Outcome.OK, reply, startUs, recorder.nowUs());
            }
            if (REDIRECT.matcher(reply.text()).matches()) {
                return new Answer(Event.Outcome.REFUSED, reply, startUs, recorder.nowUs());
            }
            outcome = REFUSAL.matcher(reply.text()).matches() ? Event.Outcome.REFUSED : outcome;
        } catch (IOException e) {
            // The outcome already tells whether the command was sent.
        }
        Answer failure = new Answer(outcome, Reply.nil(), startUs, recorder.nowUs());
        close();
        Rig.pass(PAUSE_AFTER_FAILURE);
        return failure;
    }

    /** Follows a write with WAIT. Without enough replicas in time its outcome is unknown, since it is not undone. */
    public Answer confirm(Answer write, int replicas) {
        if (!write.isOk() || replicas == 0) {
            return write;
        }
        Answer wait = ask("WAIT", Integer.toString(replicas), Long.toString(timeout.toMillis() / 2));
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
        if (client != null) {
            client.close();
            client = null;
        }
    }
}
