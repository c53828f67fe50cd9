package dev.ebb.sharding.messages;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.stats.Counter;
import dev.ebb.base.stats.Statistics;
import dev.ebb.commands.pubsub.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MessageQueueTest {
    private final List<List<String>> batches = new ArrayList<>();
    private final CompletableFuture<Void> answer = new CompletableFuture<>();
    private final Statistics statistics = new Statistics();
    private final Counter dropped = statistics.counter("dropped");

    @Test
    void whatIsPublishedDuringACallGoesInOneBatchOfWhichTheOldestMayHaveBeenDropped() {
        long capacityBytes = 3 * publication(0).weightBytes();
        MessageQueue queue = new MessageQueue(this::carry, capacityBytes, statistics.counter("sent"), dropped);

        for (int number = 0; number < 10; number++) {
            queue.add(publication(number));
            queue.send();
        }
        answer.complete(null);

        assertThat(batches).containsExactly(List.of("0"), List.of("7", "8", "9"));
        assertThat(dropped.get()).isEqualTo(6);
    }

    private CompletableFuture<?> carry(Slice batch) {
        List<String> messages = new ArrayList<>();
        Publication.readAll(batch, (topic, channel, message) -> messages.add(message.toString()));
        batches.add(messages);
        return answer;
    }

    private static Publication publication(int number) {
        return new Publication(Topic.CHANNEL, Slice.of("news"), Slice.of(number));
    }
}
