package dev.ebb.lab.drills.failures;

import dev.ebb.lab.history.Event;
import dev.ebb.lab.rig.Actor;
import dev.ebb.resp.Reply;
import java.time.Duration;
import java.util.List;

/** The lock on a majority of independent primaries. It has no token, as they share no counter. */
record Redlock(List<Actor> connections, Duration lease) implements Lock {
    @Override
    public Actor.Answer acquire(String owner) {
        List<Actor.Answer> answers = connections.stream()
                .map(node -> node.ask("SET", KEY, owner, "NX", "PX", Long.toString(lease.toMillis())))
                .toList();
        boolean won = 2
                        * answers.stream()
                                .filter(answer -> answer.reply().equals(Reply.ok()))
                                .count()
                > connections.size();
        if (!won) {
            release(owner);
        }
        return new Actor.Answer(
                Event.Outcome.OK,
                won ? Reply.integer(Event.NONE) : Reply.nil(),
                answers.get(0).startUs(),
                answers.get(answers.size() - 1).endUs());
    }

    @Override
    public void release(String owner) {
        connections.forEach(node -> node.ask("EVAL", RELEASE, "1", KEY, owner));
    }
}
