package dev.ebb.commands.pubsub;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.commands.TestClient;
import dev.ebb.commands.TestNode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class NotificationsTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    private final TestClient subscriber = node.connect();

    @Test
    void anEventIsPublishedUnderItsKeyAndUnderItsName() {
        listen("KEA");
        node.expect("SELECT 3 \n SET k v");

        assertThat(heard()).containsExactly("__keyspace@3__:k set", "__keyevent@3__:set k");
    }

    @Test
    void onlyTheChosenClassesArePublished() {
        listen("Kg");
        node.expect("SET k v EX 10 \n APPEND k w \n RENAME k j \n GET none");

        assertThat(heard())
                .containsExactly(
                        "__keyspace@0__:k expire", "__keyspace@0__:k rename_from", "__keyspace@0__:j rename_to");
    }

    @Test
    void theResultOfBitopIsANewKeyOnlyIfItReplacesNone() {
        node.expect("MSET short xx long yyy");
        listen("En$");
        node.expect("BITOP NOT k short \n BITOP NOT k short \n BITOP NOT k long");

        assertThat(heard())
                .containsExactly(
                        "__keyevent@0__:new k", "__keyevent@0__:set k", "__keyevent@0__:set k", "__keyevent@0__:set k");
    }

    @Test
    void newKeysAndMissesHaveLettersOfTheirOwn() {
        listen("Enm");
        node.expect("GET k \n SET k 1 \n SET k 2 \n GET k");

        assertThat(heard()).containsExactly("__keyevent@0__:keymiss k", "__keyevent@0__:new k");
    }

    @Test
    void expiryAndEvictionAreToldApartFromDeletion() {
        listen("Exe");
        node.expect("SET old 1 PX 5 \n SET deleted 1 \n DEL deleted \n SET spare 1");
        node.advance(1000);
        node.runChores();
        node.configure("maxmemory 1");
        node.configure("maxmemory-policy allkeys-lru");
        node.runChores();

        assertThat(heard()).containsExactly("__keyevent@0__:expired old", "__keyevent@0__:evicted spare");
    }

    @Test
    void aReplicaPublishesWhatItApplies() {
        listen("EA");
        node.engine.keyspace().rules().setReplica(true);
        try (TestNode primary = new TestNode()) {
            primary.expect("SET k v \n DEL k");
            primary.replicateTo(node);
        }

        assertThat(heard()).containsExactly("__keyevent@0__:set k", "__keyevent@0__:del k");
    }

    @Test
    void lettersAreShownInOneOrderAndUnknownOnesAreRefused() {
        Notice.Letters letters = new Notice.Letters();

        assertThat(letters.format(letters.parse(List.of("mEKlgA")))).containsExactly("AKEm");
        assertThat(letters.format(letters.parse(List.of("Kng$")))).containsExactly("g$nK");
        assertThatThrownBy(() -> letters.parse(List.of("KQ"))).hasMessageContaining("Invalid event class character");
    }

    private void listen(String letters) {
        node.configure("notify-keyspace-events " + letters);
        subscriber.expect("PSUBSCRIBE *");
    }

    private List<String> heard() {
        return subscriber.replies().stream()
                .map(message -> message.items().get(2).text() + " "
                        + message.items().get(3).text())
                .toList();
    }
}
