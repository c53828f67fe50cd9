package dev.ebb.replication;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DataProtectionTest {
    private static final String PROTECT = "replica-protect-data yes";

    @AutoClose
    private final Network network = new Network();

    private TestServer primary = network.start();
    private TestServer replica;

    @BeforeEach
    void holdData() {
        primary.write("SET cart full");
        replica = network.replicaOf(primary, PROTECT);
    }

    @Test
    void aPrimaryThatStartedEmptyIsRefusedUntilSomeoneAsksForIt() {
        restartPrimaryEmpty();
        assertRefused();

        replica.follow(primary);
        network.passSeconds(1);
        replica.assertMirrors(primary);
    }

    @Test
    void itIsRefusedWhateverItHasSavedSinceAndAfterBothRestart() {
        restartPrimaryEmpty();
        primary.save();
        primary = network.restart(primary);
        replica = network.restart(replica, PROTECT, "replicaof node " + primary.port);
        network.passSeconds(2);

        assertRefused();
    }

    @Test
    void aPrimaryThatKeptItsDataMaySyncInFull() {
        primary.save();
        primary.write("SET lost 1");
        network.settle();
        primary = network.restart(primary);
        network.passSeconds(2);

        replica.assertMirrors(primary);
        assertThat(primary.syncs()).isEqualTo("1 full, 0 partial");
    }

    @Test
    void aReplicaWithNoDataTakesAnyPrimary() {
        primary.write("DEL cart");
        network.settle();
        restartPrimaryEmpty();

        replica.assertMirrors(primary);
    }

    @Test
    void withoutTheDirectiveTheReplicaIsWiped() {
        replica.data.configure("replica-protect-data no");
        restartPrimaryEmpty();

        assertThat(replica.data.strings()).containsOnlyKeys("0/new");
    }

    private void restartPrimaryEmpty() {
        primary = network.restart(primary);
        primary.write("SET new 1");
        network.passSeconds(2);
    }

    private void assertRefused() {
        assertThat(replica.data.strings()).containsOnlyKeys("0/cart");
        assertThat(replica.info("master_sync_refused")).isEqualTo("primary-started-empty");
    }
}
