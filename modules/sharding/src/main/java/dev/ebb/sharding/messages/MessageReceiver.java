package dev.ebb.sharding.messages;

import dev.ebb.base.stats.Counter;
import dev.ebb.commands.pubsub.Broker;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.sharding.links.Message;
import dev.ebb.sharding.links.RefusedCall;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.LineReader;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Delivers other nodes' messages to this node's subscribers.
 *
 * <p>A call that its sender has given up may still arrive, even after the next. So calls are numbered, and one that has
 * been overtaken is not delivered. Its sender has counted it as dropped.
 */
final class MessageReceiver {
    /**
     * Heads each call.
     *
     * @param run is drawn at the sender's start, as its numbers then begin again
     */
    record Stamp(PeerAddress sender, long run, long number) implements Line.Part {
        static Stamp read(LineReader line) {
            return new Stamp(line.address(), line.number(), line.number());
        }

        @Override
        public void writeTo(Line line) {
            line.add(sender.toString()).add(run).add(number);
        }
    }

    private final Map<PeerAddress, Stamp> latest = new HashMap<>();
    private final Broker broker;
    private final Counter received;

    MessageReceiver(Broker broker, Counter received) {
        this.broker = broker;
        this.received = received;
    }

    CompletableFuture<Line> receive(Message call) {
        Stamp stamp = Stamp.read(call.words());
        Stamp last = latest.get(stamp.sender);
        if (last != null && last.run == stamp.run && last.number >= stamp.number) {
            throw new RefusedCall("it has had later messages");
        }
        latest.put(stamp.sender, stamp);
        Publication.readAll(call.payload(), (topic, channel, message) -> {
            received.increment();
            broker.publish(topic, channel, message);
        });
        return CompletableFuture.completedFuture(new Line());
    }
}
