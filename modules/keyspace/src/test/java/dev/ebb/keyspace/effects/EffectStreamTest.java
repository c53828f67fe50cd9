package dev.ebb.keyspace.effects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.bytes.OffHeap;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Statistics;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EffectStreamTest {
    private final EffectStream effects = new EffectStream(ChunkPool.standalone());
    private final ByteSink log = new ByteSink();
    private final ByteSink feed = new ByteSink();

    @BeforeEach
    void attach() {
        effects.attachLog(log::append);
        effects.attachFeed(feed::append);
    }

    @Test
    void aDatabaseIsNamedWhenItChangesAndAfterACut() {
        delete(0, "a");
        delete(0, "b");
        delete(2, "c");
        effects.cut();
        delete(2, "d");
        assertThat(drained(log))
                .containsExactly("SELECT 0", "DEL a", "DEL b", "SELECT 2", "DEL c", "SELECT 2", "DEL d");
        assertThat(feed.view()).isEqualTo(log.view());
        assertThat(effects.offset()).isEqualTo(feed.size());
    }

    @Test
    void severalEffectsFormOneTransactionThatIsNeverDrainedInPart() {
        delete(0, "before");
        effects.beginUnit();
        delete(0, "a");
        effects.add(1, Request.of("INCR", "b"));
        assertThat(drained(log)).containsExactly("SELECT 0", "DEL before");
        effects.endUnit();
        assertThat(drained(log))
                .containsExactly("SELECT 0", "DEL before", "MULTI", "DEL a", "SELECT 1", "INCR b", "EXEC");
    }

    @Test
    void messagesReachTheFeedAlone() {
        effects.addMessage(Request.of("PING"));
        effects.beginUnit();
        effects.addMessage(Request.of("PUBLISH", "c", "1"));
        delete(0, "k");
        effects.addMessage(Request.of("PUBLISH", "c", "2"));
        effects.endUnit();
        assertThat(drained(feed))
                .containsExactly("PING", "MULTI", "PUBLISH c 1", "SELECT 0", "DEL k", "PUBLISH c 2", "EXEC");
        assertThat(drained(log)).containsExactly("MULTI", "SELECT 0", "DEL k", "EXEC");
        assertThat(effects.offset()).isEqualTo(feed.size());
    }

    @ParameterizedTest
    @ValueSource(ints = {9, 10, 11, 100, 1234})
    void anEffectMayHaveAnyNumberOfWords(int words) {
        effects.beginUnit();
        Effect effect = effects.add(0);
        IntStream.range(0, words).forEach(word -> effect.word(7));
        effects.endUnit();
        assertThat(drained(log)).containsExactly("SELECT 0", "7 ".repeat(words).strip());
    }

    @Test
    void aNewConsumerGetsOnlyWhatFollows() {
        effects.attachFeed(null);
        delete(1, "early");
        effects.attachFeed(feed::append);
        delete(1, "late");
        assertThat(drained(feed)).containsExactly("SELECT 1", "DEL late");
    }

    @Test
    void withNoConsumerNothingIsEncoded() {
        effects.attachLog(null);
        effects.attachFeed(null);
        delete(0, "k");
        effects.addMessage(Request.of("PING"));
        assertThat(effects.offset()).isZero();
    }

    @Test
    void anEffectOutsideAUnitIsABug() {
        assertThatThrownBy(() -> effects.add(0)).isInstanceOf(IllegalStateException.class);
    }

    private void delete(int database, String key) {
        effects.beginUnit();
        effects.add(database).word("DEL").word(key);
        effects.endUnit();
    }

    @Test
    void aPromisedEffectNeedsNoMemoryWhateverCameBetween() {
        AtomicBoolean isShort = new AtomicBoolean();
        MemorySource source = bytes -> {
            if (isShort.get()) {
                throw new MemoryExhaustedException("none is left");
            }
            return new OffHeap(bytes);
        };
        Directives tiny = new Directives((name, least, usual) -> least);
        EffectStream stream = new EffectStream(new ChunkPool(source, () -> 0, tiny, new Statistics()));
        stream.attachLog(log::append);
        String key = "k".repeat(20_000);

        stream.beginUnit();
        stream.promise(key.length() + 1000);
        stream.reserve(key.length() + 100);
        stream.add(0).word("DEL").word(key);
        isShort.set(true);
        Effect sadd = stream.add(0).word("SADD").word(key);
        IntStream.range(0, 100).forEach(member -> sadd.word(member));
        assertThatThrownBy(() -> stream.add(0).word("DEL").word(key)).isInstanceOf(MemoryExhaustedException.class);
        stream.endUnit();
        stream.drain();

        assertThat(stream.offset()).isEqualTo(log.size());
        assertThat(drained(log))
                .map(request -> request.replace(key, "k").replaceAll(" 0 1 .* 99", " members"))
                .containsExactly("SELECT 0", "MULTI", "DEL k", "SADD k members", "EXEC");
    }

    private List<String> drained(ByteSink consumer) {
        effects.drain();
        RequestReader reader = RequestReader.standalone();
        reader.input().append(consumer.view());
        List<String> commands = new ArrayList<>();
        for (Request request = new Request(); reader.next(request); reader.consume(request)) {
            commands.add(request.toString());
        }
        assertThat(reader.pendingBytes()).isZero();
        return commands;
    }
}
