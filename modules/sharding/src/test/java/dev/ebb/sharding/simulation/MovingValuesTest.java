package dev.ebb.sharding.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.seeds.Seeds;
import dev.ebb.base.settings.Thresholds;
import dev.ebb.commands.Command;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.commands.generator.CollidingVocabulary;
import dev.ebb.commands.generator.Grammar;
import dev.ebb.commands.generator.RequestGenerator;
import dev.ebb.commands.generator.Vocabulary;
import dev.ebb.consensus.simulation.Caller;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.consensus.simulation.SimulatedGroup;
import dev.ebb.server.simulation.Data;
import dev.ebb.server.simulation.SeededThresholds;
import dev.ebb.server.simulation.SilentLog;
import dev.ebb.server.simulation.Timeline;
import dev.ebb.sharding.state.MovePhase;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random data moves in tiny parts while random writes run on it. {@code -Debb.seeds=N} runs more seeds. */
@ExtendWith(SilentLog.class)
class MovingValuesTest {
    private static final int FIRST_WRITES = 300;

    static LongStream seeds() {
        return LongStream.range(0, Integer.getInteger("ebb.seeds", 4)).map(index -> Seeds.ofRun() + index);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyMemberOfTheTargetGetsWhatTheSourceHeld(long seed) {
        Timeline time = new Timeline(seed, null);
        try (SimulatedCluster cluster = new SimulatedCluster(time, List.of(3, 3))) {
            cluster.machines().forEach(machine -> machine.setThresholds(thresholds(seed)));
            GroupMachine source = cluster.form().leader(0);
            RandomWrites writes = new RandomWrites(time, source);
            for (int i = 0; i < FIRST_WRITES; i++) {
                writes.send();
            }
            cluster.await("the first writes are answered", () -> writes.unanswered == 0);

            cluster.beginMove("0-16383", 1);
            writes.keepSending();
            cluster.awaitEntered(0, MovePhase.RELEASED);
            Data released = dataOf(source);
            String abortReason = cluster.map().job().problem();
            // The target must not hear of the release, or it would begin to expire the keys.
            cluster.group(0).machines().forEach(GroupMachine::kill);
            cluster.runFor(SimulatedGroup.TIMEOUT);

            assertThat(abortReason).as("why a move was aborted").isEmpty();
            for (GroupMachine member : cluster.group(1).machines()) {
                assertThat(dataOf(member).contrast(released))
                        .as(member.toString())
                        .isEqualTo("[]");
            }
        }
    }

    private static Thresholds thresholds(long seed) {
        Thresholds others = new SeededThresholds(seed, false);
        return (name, least, usual) -> switch (name) {
            case "big-value-bytes" -> least;
            case "move-piece-bytes" -> 4 * least;
            default -> name.startsWith("move-") || name.contains("entry") ? usual : others.choose(name, least, usual);
        };
    }

    private static Data dataOf(GroupMachine machine) {
        return Data.of(SimulatedCluster.context(machine).keyspace());
    }

    /** The keys share a hash tag, so that a command may name several. */
    private static final class RandomWrites {
        private final Timeline time;
        private final Caller caller;
        private final RequestGenerator generator;
        private final List<Grammar> deck;
        private int unanswered;

        RandomWrites(Timeline time, GroupMachine source) {
            this.time = time;
            caller = source.connect();
            CollidingVocabulary vocabulary = new CollidingVocabulary(time.random(), source::wallMs, false);
            generator = new RequestGenerator(time.random(), vocabulary);
            deck = SimulatedCluster.context(source)
                    .engine()
                    .table()
                    .allReachable()
                    .filter(RandomWrites::isPromptWrite)
                    .map(Grammar::of)
                    .filter(command -> Vocabulary.FAMILIES.contains(command.group())
                            || command.name().startsWith("pexpire"))
                    .filter(vocabulary::suits)
                    .flatMap(command -> Collections.nCopies(command.isBuilder() ? 10 : 1, command).stream())
                    .toList();
        }

        void send() {
            List<String> words = generator.wellFormed(time.anyOf(deck)).stream()
                    .map(word -> CollidingVocabulary.isKey(word) ? "{t}" + word : word)
                    .toList();
            if (!words.contains("BLOCK")) {
                unanswered++;
                caller.post(words, reply -> unanswered--);
            }
        }

        void keepSending() {
            if (unanswered < 4) {
                send();
            }
            if (caller.isOpen()) {
                time.after(time.upTo(2 * Timeline.MS), this::keepSending);
            }
        }

        private static boolean isPromptWrite(Command command) {
            return command.has(Flag.WRITE) && !command.name().matches("b[lrz].*");
        }
    }
}
