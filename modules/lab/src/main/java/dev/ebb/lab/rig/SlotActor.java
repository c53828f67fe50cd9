package dev.ebb.lab.rig;

import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.Recorder;
import dev.ebb.resp.Reply;
import java.io.Closeable;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A client of a sharded cluster, for one thread, whose keys are all in one slot. As a cluster client does, it stays with
 * the node that serves the slot, follows MOVED and ASK, and tries another node after a failure.
 */
public final class SlotActor implements Closeable {
    /** Nodes that disagree may send a client round in a circle. */
    private static final int MAX_REDIRECTS = 5;

    private static final Duration PAUSE_AFTER_CIRCLE = Duration.ofMillis(20);

    private final Recorder recorder;
    private final List<RigNode> nodes;
    private final List<Actor> connections;
    private int owner;

    public SlotActor(String name, Recorder recorder, List<RigNode> nodes, Duration timeout) {
        this.recorder = recorder;
        this.nodes = nodes;
        connections = nodes.stream()
                .map(node -> new Actor(name, recorder, () -> node, timeout))
                .toList();
    }

    /** Sends a command again only after a redirect, so it runs at most once. It never throws. */
    public Actor.Answer ask(String... command) {
        long startUs = recorder.nowUs();
        Actor.Answer answer = connections.get(owner).ask(command);
        for (int i = 0; i < MAX_REDIRECTS && isRedirect(answer); i++) {
            answer = follow(answer.reply().text(), command);
        }
        if (isRedirect(answer)) {
            Rig.pass(PAUSE_AFTER_CIRCLE);
        }
        if (!answer.isOk()) {
            owner = (owner + 1) % nodes.size();
        }
        return new Actor.Answer(answer.outcome(), answer.reply(), startUs, answer.endUs());
    }

    public void note(Actor.Answer answer, Event.Kind kind, String subject, long value) {
        connections.get(owner).note(answer, kind, subject, value);
    }

    @Override
    public void close() {
        connections.forEach(Actor::close);
    }

    private Actor.Answer follow(String redirect, String... command) {
        int named = nodeNamedIn(redirect);
        if (redirect.startsWith("ASK")) {
            // If ASKING fails, the command is only redirected once more.
            connections.get(named).ask("ASKING");
        } else {
            owner = named;
        }
        return connections.get(named).ask(command);
    }

    /** A node of Redis Cluster announces its port on the proxy. An address that is none of the rig's is never dialled. */
    private int nodeNamedIn(String redirect) {
        return IntStream.range(0, nodes.size())
                .filter(i -> redirect.endsWith(":" + nodes.get(i).port())
                        || redirect.endsWith(":" + nodes.get(i).linkPort()))
                .findFirst()
                .orElse(owner);
    }

    private static boolean isRedirect(Actor.Answer answer) {
        return answer.reply() instanceof Reply.Failure;
    }
}
