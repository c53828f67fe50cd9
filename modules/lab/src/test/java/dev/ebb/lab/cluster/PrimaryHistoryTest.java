package dev.ebb.lab.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PrimaryHistoryTest {
    private static final Optional<PrimaryHistory.Election> NO_SENTINELS = Optional.empty();

    private final PrimaryHistory first = PrimaryHistory.of("a");

    @Test
    void aPrimaryThatIsDownStaysThePrimary() {
        assertThat(first.seeing(List.of(), Map.of("b", "a"), NO_SENTINELS)).isEqualTo(first);
    }

    @Test
    void aNodeThatWasPromotedByHandTakesOverForGood() {
        PrimaryHistory split = first.seeing(List.of("a", "b"), Map.of(), NO_SENTINELS);

        assertThat(split.primary()).isEqualTo("b");
        assertThat(split.seeing(List.of("a", "b"), Map.of(), NO_SENTINELS)).isEqualTo(split);
        assertThat(split.seeing(List.of("a"), Map.of(), NO_SENTINELS)).isEqualTo(split);
    }

    @Test
    void aPrimaryThatHasSteppedDownNamesItsHeir() {
        assertThat(first.seeing(List.of(), Map.of("a", "b"), NO_SENTINELS)).isEqualTo(PrimaryHistory.of("b"));
    }

    @Test
    void aFormerPrimaryCanReturnOnceItHasBeenAReplica() {
        PrimaryHistory rejoined = first.passedTo("b", 0).seeing(List.of("b"), Map.of("a", "b"), NO_SENTINELS);

        assertThat(rejoined.seeing(List.of("a"), Map.of(), NO_SENTINELS).primary())
                .isEqualTo("a");
    }

    @Test
    void anElectionDecidesAmongClaimantsButCountsOnlyOnce() {
        var election = Optional.of(new PrimaryHistory.Election("c", 2));

        PrimaryHistory elected = first.seeing(List.of("a", "b", "c"), Map.of(), election);

        assertThat(elected).isEqualTo(new PrimaryHistory("c", Set.of("a", "b"), 2));
        assertThat(elected.seeing(List.of("a", "b", "d"), Map.of(), election).primary())
                .isEqualTo("d");
    }
}
