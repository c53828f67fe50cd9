package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.client.Info;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.params.SetParams;

class ReplicationIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void aReplicaSyncsInFullOnceAndInPartAfterRestartsAndAPromotion() {
        Server primary = processes.restartable().start();
        primary.client().set("big", "x".repeat(3_000_000));
        Server replica =
                processes.restartable().start(Processes.replicaOf(primary)).awaitSyncWith(primary);
        assertThat(replica.client().strlen("big")).isEqualTo(3_000_000);
        assertThatThrownBy(() -> replica.client().set("k", "v")).hasMessageStartingWith("READONLY");
        assertThat(primary.client().role().get(0)).isEqualTo("master");
        assertThat(replica.client().role()).startsWith("slave", "127.0.0.1", (long) primary.port(), "connected");
        assertThat(primary.info().parts("slave0").number("port")).isEqualTo(replica.port());

        replica.stop();
        primary.client().incr("visits");
        replica.start(Processes.replicaOf(primary)).awaitSyncWith(primary);
        assertThat(syncs(primary)).isEqualTo("1 full, 1 partial");

        primary.client().incr("visits");
        primary.restart();
        replica.awaitSyncWith(primary);
        assertThat(syncs(primary)).isEqualTo("0 full, 1 partial");

        replica.client().replicaofNoOne();
        replica.client().incr("visits");
        primary.client().replicaof("127.0.0.1", replica.port());
        primary.awaitSyncWith(replica);
        assertThat(syncs(replica)).isEqualTo("0 full, 1 partial");
        assertThat(primary.client().get("visits")).isEqualTo("3");
    }

    @Test
    void aCrashCostsNoFullSyncWhenBothSidesKeepAnAof() {
        Server primary =
                processes.restartable("--appendonly", "yes", "--save", "").start();
        Server replica = processes
                .restartable("--appendonly", "yes", "--save", "")
                .start(Processes.replicaOf(primary))
                .awaitSyncWith(primary);
        Patience.await("the replica's new AOF").until(() -> {
            Info info = replica.info();
            return info.says("aof_rewrite_scheduled", "0") && info.says("aof_rewrite_in_progress", "0");
        });
        primary.client().select(3);
        primary.client().incr("visits");
        primary.client().publish("news", "only in the stream");
        primary.client().waitReplicas(1, 0);

        replica.awaitSyncWith(primary).kill();
        primary.client().incr("visits");
        replica.start(Processes.replicaOf(primary)).awaitSyncWith(primary);
        assertThat(syncs(primary)).isEqualTo("1 full, 1 partial");

        String oldId = primary.info().text("master_replid");
        primary.kill().start();
        replica.awaitSyncWith(primary);
        assertThat(syncs(primary)).isEqualTo("0 full, 1 partial");
        assertThat(primary.info().text("master_replid2")).isEqualTo(oldId);
        replica.client().select(3);
        assertThat(replica.client().get("visits")).isEqualTo("2");
    }

    @Test
    void aProtectedReplicaOutlivesAPrimaryThatRestartsEmpty() {
        Server primary = processes.restartable("--save", "").start();
        primary.client().set("cart", "full");
        Server replica = processes
                .restartable("--replica-protect-data", "yes")
                .start(Processes.replicaOf(primary))
                .awaitSyncWith(primary);

        primary.kill().start();
        Patience.await("the refusal").until(() -> replica.info().says("master_sync_refused", "primary-started-empty"));
        assertThat(replica.client().get("cart")).isEqualTo("full");
        assertThat(replica.log()).contains("replica-protect-data", "REPLICAOF 127.0.0.1 " + primary.port());

        replica.client().replicaof("127.0.0.1", primary.port());
        assertThat(replica.awaitSyncWith(primary).client().dbSize()).isZero();
    }

    @Test
    void aPrimaryWhoseAofHoldsNothingHasStartedEmptyWhateverItTakesAfterwards() throws IOException {
        Server primary = processes.restartable("--appendonly", "yes").start();
        primary.client().set("cart", "full");
        Server replica = processes
                .restartable("--replica-protect-data", "yes", "--replicaof", "127.0.0.1", "" + primary.port())
                .start()
                .awaitSyncWith(primary);
        replica.client().save();
        replica.kill();

        primary.kill();
        Files.write(primary.dir().resolve("appendonlydir/appendonly.aof.1.incr.aof"), new byte[0]);
        primary.start().client().set("new", "1");
        primary.kill().start();
        replica.start();

        Patience.await("the refusal").until(() -> replica.info().says("master_sync_refused", "primary-started-empty"));
        assertThat(replica.client().keys("*")).containsExactly("cart");
    }

    @Test
    void waitCountsOnlyReplicasThatHaveTheWriteAndAStalledOneIsDroppedAtItsLimit() {
        Server primary = processes.embedded().start();
        Server replica = processes.ebb().start(Processes.replicaOf(primary)).awaitSyncWith(primary);
        Jedis db = primary.client();
        db.set("lock", "mine");
        assertThat(db.waitReplicas(1, 0)).isOne();
        assertThat(db.waitReplicas(2, 50)).isOne();
        assertThatThrownBy(() -> replica.client().waitReplicas(1, 1)).hasMessageContaining("replica instances");

        replica.pause();
        db.set("lock", "yours");
        assertThat(db.waitReplicas(1, 50)).isZero();
        db.configSet("client-output-buffer-limit", "replica 2mb 0 0");
        for (int i = 0; i < 40; i++) {
            db.set("big", "x".repeat(1_000_000));
        }
        assertThat(primary.info().number("connected_slaves")).isZero();
        assertThat(primary.info().number("client_output_buffer_limit_disconnections"))
                .isOne();

        replica.resume();
        assertThat(db.waitReplicas(1, 0)).isOne();
        assertThat(replica.client().get("lock")).isEqualTo("yours");
        assertThat(syncs(primary)).isEqualTo("2 full, 0 partial");
    }

    @Test
    void aReplicaStartsItsAofAgainAfterAFullSync() throws IOException {
        Server primary = processes.embedded().start();
        primary.client().set("theirs", "1");
        Server replica =
                processes.restartable("--appendonly", "yes", "--save", "").start();
        replica.client().set("own", "1");
        replica.client().replicaof("127.0.0.1", primary.port());
        replica.awaitSyncWith(primary);
        Patience.await("the new AOF").until(() -> {
            Info info = replica.info();
            return info.says("aof_rewrite_scheduled", "0") && info.says("aof_rewrite_in_progress", "0");
        });
        primary.client().append("theirs", "2");
        replica.awaitSyncWith(primary).kill();
        Files.delete(replica.dir().resolve("dump.rdb"));

        assertThat(replica.start().client().mget("own", "theirs")).containsExactly(null, "12");
    }

    @Test
    void ebbFollowsRedisWithAPasswordAndRedisFollowsItBack() {
        Server redis = processes.redis().start();
        Jedis theirs = redis.client();
        theirs.aclSetUser("copier", "on", ">secret", "+psync", "+replconf", "+ping");
        theirs.set("before", "1", SetParams.setParams().ex(1000));
        Server ebb = processes
                .embedded("--masteruser", "copier", "--masterauth", "secret")
                .start(Processes.replicaOf(redis))
                .awaitSyncWith(redis);
        theirs.incrByFloat("after", 1.5);
        assertThat(theirs.waitReplicas(1, 0)).isOne();
        assertThat(ebb.client().mget("before", "after")).containsExactly("1", "1.5");
        assertThat(ebb.client().pexpireTime("before")).isEqualTo(theirs.pexpireTime("before"));
        assertThat(theirs.clientList()).contains("user=copier");

        theirs.sendCommand(Protocol.Command.CLIENT, "KILL", "TYPE", "replica");
        theirs.append("before", "2");
        ebb.awaitSyncWith(redis);
        assertThat(syncs(redis)).isEqualTo("1 full, 1 partial");

        ebb.client().replicaofNoOne();
        ebb.client().append("before", "3");
        theirs.replicaof("127.0.0.1", ebb.port());
        assertThat(ebb.client().waitReplicas(1, 0)).isOne();
        assertThat(theirs.get("before")).isEqualTo("123");
    }

    @Test
    void redisTakesASnapshotFromEbbAsAReplicaAndAsABackup() {
        Server ebb = processes.embedded().start();
        ebb.client().set("before", "1", SetParams.setParams().ex(1000));
        Server redis = processes.redis().start(Processes.replicaOf(ebb)).awaitSyncWith(ebb);
        ebb.client().set("after", "2", SetParams.setParams().ex(1000));
        assertThat(ebb.client().waitReplicas(1, 0)).isOne();
        assertThat(redis.client().mget("before", "after")).containsExactly("1", "2");
        assertThat(redis.client().pexpireTime("after")).isEqualTo(ebb.client().pexpireTime("after"));

        Server restored = processes.redis();
        Outcome backup = processes.run(Programs.redisTool(
                "redis-cli",
                "-h",
                "127.0.0.1",
                "-p",
                Integer.toString(ebb.port()),
                "--rdb",
                restored.dir().resolve("dump.rdb").toString()));
        assertThat(backup.status()).isZero();
        assertThat(restored.start().client().mget("before", "after")).containsExactly("1", "2");
    }

    private static String syncs(Server primary) {
        Info info = primary.info();
        return info.text("sync_full") + " full, " + info.text("sync_partial_ok") + " partial";
    }
}
