package dev.ebb.commands.expiring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.stats.Section;
import dev.ebb.commands.TestClient;
import dev.ebb.commands.TestNode;
import dev.ebb.commands.digest.Digests;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.memory.Account;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.memory.Scarcity;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.resp.Reply;
import dev.ebb.resp.Request;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In a transcript, a ? is the type's initial, and a ~ is a score for a sorted set and nothing for a set. */
class MemberExpiryTest {
    private static final long NOW = TestNode.START_MS;

    @RegisterExtension
    private final TestNode node = new TestNode();

    @RegisterExtension
    private final TestNode replica = new TestNode();

    private final Keyspace keyspace = node.engine.keyspace();

    @ParameterizedTest
    @ValueSource(strings = {"S", "Z"})
    void everyRequestGetsTheReplyThatAHashGives(String type) {
        node.expect(as(type, "?ADD k ~a ~b ~c ~d") + "\nHSET h a 1 b 1 c 1 d 1\nSET text 1");
        String requests = """
                EXPIRE k 100 MEMBERS 2 a absent
                EXPIRE k 50 NX MEMBERS 2 a b
                PEXPIRE k 70500 MEMBERS 3 a b c GT
                EXPIREAT k 1800000080 LT MEMBERS 3 a b c
                PEXPIREAT k 1800000090001 XX MEMBERS 2 a d
                TTL k MEMBERS 5 a b c d absent
                PTTL k MEMBERS 2 a b
                EXPIRETIME k MEMBERS 2 a d
                PEXPIRETIME k MEMBERS 2 a c
                PERSIST k MEMBERS 3 a a absent
                EXPIRE k 0 MEMBERS 2 b b
                EXPIRE none 1 MEMBERS 1 a
                TTL none MEMBERS 1 a
                PERSIST none MEMBERS 1 a
                TTL text MEMBERS 1 a
                EXPIRE text 1 MEMBERS 1 a
                EXPIRE k -1 MEMBERS 1 a
                EXPIRE k soon MEMBERS 1 a
                PEXPIREAT k 70368744177663 MEMBERS 1 a
                PEXPIREAT k 70368744177664 MEMBERS 1 a
                EXPIRE k 1 NX XX MEMBERS 1 a
                EXPIRE k 1 MEMBERS 0 a
                EXPIRE k 1 MEMBERS 2 a
                EXPIRE k 1 MEMBERS 1 a b
                EXPIRE k 1 MEMBERS 1 a MEMBERS 1 b
                EXPIRE k 1 NX NX MEMBERS 1
                EXPIRE k 1 NX NX NX
                TTL k 1 a b
                TTL k MEMBERS x a
                TTL k MEMBERS 2 a
                """;
        requests.lines().forEach(request -> {
            String ofHash = node.call("H" + request.replace(" k ", " h ").replace("MEMBERS", "FIELDS"));
            assertThat(node.call(type + request))
                    .as(request)
                    .isEqualTo(ofHash.replace("FIELD", "MEMBER")
                            .replace("Field", "Member")
                            .replace("field", "member")
                            .replace("'h", "'" + (type.equals("S") ? "s" : "z")));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"S", "Z"})
    void addingCountsNewMembersAndTheStreamGetsAbsoluteDeadlines(String type) {
        node.expect(as(type, """
                ?ADDEX k EX 10 MEMBERS 3 ~a ~b ~a -> 2
                ?ADDEX k MEMBERS 2 ~b ~c PX 20 -> 1
                ?EXPIRE k 30 MEMBERS 2 c absent
                ?PERSIST k MEMBERS 1 c
                ?PTTL k MEMBERS 3 a b c -> [10000, 20, -1]
                ?ADDEX k PXAT 1 MEMBERS 2 ~c ~d -> 1
                """));
        node.advance(20);
        node.expect(type + "CARD k -> 2");
        node.advance(1);
        node.expect(type + "CARD k -> 1");

        assertThat(node.effects())
                .containsExactlyElementsOf(as(type, """
                ?ADDEX k PXAT %d MEMBERS 3 ~a ~b ~a
                ?ADDEX k PXAT %d MEMBERS 2 ~b ~c
                ?PEXPIREAT k %d MEMBERS 1 c
                ?PERSIST k MEMBERS 1 c
                ?REM k c d
                ?REM k b
                """.formatted(NOW + 10_000, NOW + 20, NOW + 30_000))
                        .lines()
                        .toList());
        assertThat(node.info(Section.STATS, "expired_subkeys")).isEqualTo("1");
    }

    @Test
    void badArgumentsAddNothing() {
        node.expect("""
                SADDEX k MEMBERS 3 a b c -> -ERR One of EX, PX, EXAT or PXAT arguments must be specified
                SADDEX k EX 1 PX 1 MEMBERS 1 a -> -ERR Only one of EX, PX, EXAT or PXAT arguments can be specified
                SADDEX k KEEPTTL MEMBERS 2 a b -> -ERR unknown argument: KEEPTTL
                SADDEX k EX -1 MEMBERS 1 a -> -ERR invalid expire time, must be >= 0
                SADDEX k EXAT 70368744178 MEMBERS 1 a -> -ERR invalid expire time in 'saddex' command
                SADDEX k EX 1 MEMBERS 0 a -> -ERR invalid number of members
                SADDEX k EX 1 FIELDS 1 a -> -ERR unknown argument: FIELDS
                ZADDEX k EX 1 MEMBERS 2 1 a 2 -> -ERR wrong number of arguments
                ZADDEX k EX 1 MEMBERS 2 1 a nan b -> -ERR value is not a valid float
                DBSIZE -> 0
                """);
    }

    @ParameterizedTest
    @CsvSource({
        "SADD s a, STTL s, -1",
        "SADDEX s EX 7 MEMBERS 1 a, STTL s, 7",
        "SMOVE s other a, STTL other, 100",
        "SMOVE other s a, STTL s, -1",
        "SUNIONSTORE s s, STTL s, -1",
        "RENAME s new, STTL new, 100",
        "COPY z new, ZTTL new, 100",
        "ZADD z 1 a, ZTTL z, -1",
        "ZADD z NX 2 a, ZTTL z, 100",
        "ZADD z GT 0 a, ZTTL z, 100",
        "GEOADD z 1 1 a, ZTTL z, -1",
        "ZADD z INCR 2 a, ZTTL z, 100",
        "ZINCRBY z 2 a, ZTTL z, 100",
        "ZRANGESTORE new z 0 -1, ZTTL new, -1"
    })
    void aWriteSetsClearsOrKeepsADeadline(String write, String ttl, int seconds) {
        node.expect("SADDEX s EX 100 MEMBERS 1 a\nZADDEX z EX 100 MEMBERS 1 1 a\nSADD other a\n" + write);
        node.replicateTo(replica);

        node.expect(ttl + " MEMBERS 1 a -> [" + seconds + "]");
        replica.expect(ttl + " MEMBERS 1 a -> [" + seconds + "]");
    }

    @ParameterizedTest
    @CsvSource({"S, s", "Z, z"})
    void listenersHearEventsOfTheTypesClass(String type, String initial) {
        node.configure("notify-keyspace-events Kg" + initial);
        TestClient subscriber = node.connect();
        subscriber.expect("PSUBSCRIBE *");
        node.expect(as(type, """
                ?ADDEX k PX 5 MEMBERS 2 ~a ~b
                ?PERSIST k MEMBERS 1 a
                ?EXPIRE k 0 MEMBERS 1 a
                ?PEXPIRE k 9 MEMBERS 1 b
                """));
        node.advance(1000);
        node.runChores();

        assertThat(subscriber.replies().stream()
                        .map(message -> message.items().get(3).text()))
                .containsExactly("?add ?expire ?persist ?rem ?expire ?expired del"
                        .replace("?", initial)
                        .split(" "));
    }

    @ParameterizedTest
    @ValueSource(strings = {"S", "Z"})
    void onlyACommandThatSetsADeadlineIsRefusedForAnOlderCopy(String type) {
        keyspace.extensions().consult(extension -> "replica old");
        node.expect(as(type, """
                ?ADD k ~a ~b ~c
                ?EXPIRE k 10 MEMBERS 2 absent a -> -ERR replica old cannot hold members of sets...
                ?ADDEX k EX 10 MEMBERS 1 ~d -> -ERR replica old cannot hold members of sets...
                ?EXPIRE k 10 XX MEMBERS 2 absent a -> [-2, 0]
                ?PERSIST k MEMBERS 1 a -> [-1]
                ?EXPIRE k 0 MEMBERS 1 a -> [2]
                ?ADDEX k PXAT 1 MEMBERS 1 ~b -> 0
                OBJECT ENCODING k -> "listpack"
                """));

        assertThat(node.effects()).containsExactly(as(type, "?ADD k ~a ~b ~c"), type + "REM k a", type + "REM k b");
    }

    @ParameterizedTest
    @CsvSource({"S, 100, 2", "Z, 101, 5"})
    void aValueHasItsExtendedFormOnlyWhileItHasADeadline(String type, int extended, int plain) {
        node.expect(as(type, "?ADDEX k EX 10 MEMBERS 1 ~a"));
        String timedDigest = digest(node);
        assertThat(dump("k").unsignedAt(0)).isEqualTo(extended);
        assertThat(keyspace.extensions().isHeld(Extension.MEMBER_DEADLINES)).isTrue();

        node.expect(type + "PERSIST k MEMBERS 1 a");
        replica.expect(as(type, "?ADD k ~a"));

        assertThat(dump("k").unsignedAt(0)).isEqualTo(plain);
        assertThat(keyspace.extensions().held()).isEmpty();
        assertThat(digest(node)).isEqualTo(digest(replica)).isNotEqualTo(timedDigest);
    }

    @ParameterizedTest
    @ValueSource(strings = {"S", "Z"})
    void aDumpLeavesOutHiddenMembersAndADamagedOneIsRefused(String type) {
        node.expect(as(type, "?ADDEX k PX 5 MEMBERS 1 ~secret\n?ADDEX k PX 50 MEMBERS 2 ~a ~b"));
        keyspace.rules().setWritesPaused(true);
        node.advance(6);
        byte[] payload = dump("k").toBytes();
        assertThat(Slice.of(payload).toString()).doesNotContain("secret");

        // A checksum of zero is not checked.
        Arrays.fill(payload, payload.length - Long.BYTES, payload.length, (byte) 0);
        assertThat(restore(payload)).isEqualTo("OK");
        replica.expect(type + "PEXPIRETIME k MEMBERS 3 a b secret -> [%d, %d, -2]".formatted(NOW + 50, NOW + 50));
        for (int at = 1; at < payload.length - 10; at++) {
            for (byte damage : new byte[] {0, 'a', 'b', (byte) 0x81, -1}) {
                byte[] damaged = payload.clone();
                damaged[at] = damage;
                assertThat(restore(damaged)).isIn("OK", "-ERR Bad data format");
            }
        }
    }

    @Test
    void aRangeOfNamesIgnoresHiddenMembersWithOtherScores() {
        node.expect("ZADD k 5 b 5 d 5 f\nZADDEX k PX 5 MEMBERS 6 1 x 2 y 3 z 5 c 8 a 9 aa");
        keyspace.rules().setWritesPaused(true);
        node.advance(6);

        node.expect("""
                ZRANGEBYLEX k [b (f -> ["b", "d"]
                ZREVRANGEBYLEX k [z (b -> ["f", "d"]
                ZLEXCOUNT k [a [c -> 1
                """);
    }

    @ParameterizedTest
    @ValueSource(strings = {"S", "Z"})
    void aMassIsHiddenAtOnceAndDeletedInBatches(String type) {
        node.configure("expire-strategy timer");
        addMany(type, "k", 20_000, 5);
        node.expect(as(type, "?ADDEX k EX 100 MEMBERS 1 ~last"));
        node.effects();
        node.advance(6);

        node.expect(as(type, """
                ?CARD k -> 1
                ?RANDMEMBER k -2 -> ["last", "last"]
                ?ADD k ~m19999 -> 1
                SORT_RO k ALPHA -> ["last", "m19999"]
                """));
        assertThat(Long.parseLong(node.info(Section.STATS, "expired_subkeys"))).isBetween(1L, 2000L);
        node.runChores();

        assertThat(node.info(Section.STATS, "expired_subkeys")).isEqualTo("20000");
        assertThat(node.effects()).allMatch(effect -> effect.split(" ").length <= 2 + 128);
    }

    @ParameterizedTest
    @ValueSource(strings = {"S", "Z"})
    void aKeyWhoseMembersHaveAllExpiredIsGoneAndAWriteStartsANewOne(String type) {
        addMany(type, "k", 2000, 5);
        node.expect(as(type, "?ADDEX k EX 100 MEMBERS 1 ~latest\n?REM k latest\nEXPIRE k 100"));
        node.advance(6);

        node.expect(as(type, """
                EXISTS k -> 0
                TYPE k -> none
                TTL k -> -2
                DUMP k -> nil
                SCAN 0 -> ["0", []]
                DBSIZE -> 1
                ?ADD k ~m1999 -> 1
                TTL k -> -1
                """));
        assertReplicaAgrees();
    }

    @Test
    void aBlockingPopPassesOverExpiredMembersAndIsWokenByANewOne() {
        addMany("Z", "k", 300, 5);
        node.advance(6);
        TestClient waiter = node.connect();
        assertThat(waiter.call("BZPOPMIN k 0")).isEqualTo(TestClient.WAITING);

        node.expect("ZADDEX k PXAT 1 MEMBERS 1 1 late -> 1\nZADDEX k EX 1 MEMBERS 1 2 job -> 1");

        assertThat(waiter.read()).isEqualTo("[\"k\", \"job\", \"2\"]");
        assertReplicaAgrees();
    }

    @Test
    void aTransactionSeesOneMomentAndIsRepeatedOnAReplica() {
        addMany("Z", "k", 1000, 5);
        node.expect("ZADD k 7 lasting 8 too");
        node.advance(6);

        node.expect("""
                MULTI
                ZRANK k too
                ZADD k 0 m999
                ZRANK k too
                ZPOPMIN k 2
                EXEC -> [1, 1, 2, ["m999", "0", "lasting", "7"]]
                """);
        assertReplicaAgrees();
    }

    @ParameterizedTest
    @ValueSource(strings = {"S", "Z"})
    void aWritableReplicaServesThePrimarysMembersAndExpiresItsOwn(String type) {
        replica.engine.keyspace().rules().setReplica(true);
        node.expect(as(type, "?ADDEX k PX 5 MEMBERS 1 ~theirs"));
        node.replicateTo(replica);
        replica.expect(as(type, "?ADDEX k PX 5 MEMBERS 1 ~mine\nCOPY k copy"));
        replica.advance(6);
        replica.runChores();

        replica.expect(type + "TTL k MEMBERS 2 theirs mine -> [0, -2]\nDBSIZE -> 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"S", "Z"})
    void compactionMovesMembersWithTheirDeadlines(String type) {
        addMany(type, "k", 3000, 5);
        node.expect(type + "PERSIST k MEMBERS 1 m7");
        Memory memory = keyspace.memory();
        assertThat(memory.beginEvacuation(Long.MAX_VALUE)).isTrue();
        node.relocate("k");
        memory.endEvacuation();

        node.advance(1000);
        node.runChores();
        node.expect("SORT k ALPHA -> [\"m7\"]");
        assertReplicaAgrees();
    }

    /** Each round uses up the blocks of one size, so that another allocation is the first to fail. */
    @ParameterizedTest
    @ValueSource(strings = {"S", "Z"})
    void aShortageOfMemoryLeavesTheCopiesAlikeAndLeaksNothing(String type) {
        node.expect("DBSIZE");
        Memory memory = keyspace.memory();
        long emptyBytes = memory.usedBytes();
        Account hoard = new Account(memory);
        int refusals = 0;
        for (int bytes = 8; bytes <= 1024; bytes += bytes < 128 ? 8 : 128) {
            node.expect(as(type, "?ADD k ~a ~member ~b ~c"));
            Scarcity.impose(memory, 0);
            List<Long> taken = takeAll(hoard, bytes);
            refusals += node.call(type + "EXPIRE k 100 MEMBERS 4 a member b c").startsWith("-OOM") ? 1 : 0;
            assertReplicaAgrees();
            boolean isTimed = node.call(type + "TTL k MEMBERS 1 a").equals("[100]");
            assertThat(keyspace.extensions().isHeld(Extension.MEMBER_DEADLINES)).isEqualTo(isTimed);
            taken.forEach(hoard::free);
            Scarcity.impose(memory, Integer.MAX_VALUE);
            node.expect("DEL k");
        }

        assertThat(refusals).isPositive();
        node.expect(as(type, "?ADDEX k EX 1 MEMBERS 1 ~a\nDEL k"));
        assertThat(memory.usedBytes()).isEqualTo(emptyBytes);
    }

    @ParameterizedTest
    @CsvSource({
        "SADDEX k EX 100 MEMBERS 2 a b, SADDEX k PXAT 1 MEMBERS 3 a new %s, STTL k MEMBERS",
        "ZADDEX k EX 100 MEMBERS 2 1 a 1 b, ZADDEX k PXAT 1 MEMBERS 3 1 a 1 new 1 %s, ZTTL k MEMBERS",
        "HSETEX k EX 100 FIELDS 2 a 1 b 1, HSETEX k PXAT 1 FIELDS 3 a 1 new 1 big %s, HTTL k FIELDS"
    })
    void anAdditionWithAPastDeadlineThatRunsOutOfMemoryLeavesNothingForGood(String first, String late, String ttl) {
        String request = late.replace("%s", "x".repeat(3 << 20));
        List<String> afterRefusals = new ArrayList<>();

        // With some of these allowances, the stream has room for the request, but the data has none for the long
        // member.
        for (long mebibytes = 0; mebibytes <= 12; mebibytes += 2) {
            node.expect(first);
            Scarcity.impose(keyspace.memory(), mebibytes << 20);
            boolean isRefused = node.call(request).startsWith("-OOM");
            Scarcity.impose(keyspace.memory(), Integer.MAX_VALUE);
            if (isRefused) {
                afterRefusals.add(node.call(ttl + " 3 a new b"));
            }
            assertReplicaAgrees();
        }

        assertThat(afterRefusals).contains("[-2, -2, 100]").isSubsetOf("[-2, -2, 100]", "[100, -2, 100]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"S", "Z"})
    void aWatchedMemberThatExpiresAbortsTheTransactionThoughItCannotBeDeletedYet(String type) {
        node.expect(as(type, "?ADD k ~lasting\n?ADDEX k PX 5 MEMBERS 1 ~a\nWATCH k\n?CARD k -> 2"));
        keyspace.rules().setWritesPaused(true);
        node.advance(6);

        node.expect(as(type, "MULTI\n?CARD k\nEXEC -> nil"));
        node.expect(as(type, "WATCH k\nMULTI\n?CARD k\nEXEC -> [1]"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"S", "Z"})
    void deletingAKeyWhoseMembersAllExpiredBeforeTheWatchAbortsNothing(String type) {
        addMany(type, "k", 1000, 5);
        node.advance(6);

        node.expect(as(type, "WATCH k\nMULTI\n?ADD k ~a\nEXEC -> [1]"));
    }

    @Test
    void aSmallSortedSetWithADeadlineTakesLittleMemoryAndStillGrows() {
        node.expect("ZADDEX k EX 100 MEMBERS 1 0 m0");
        assertThat(Long.parseLong(node.call("MEMORY USAGE k"))).isLessThan(300);

        for (int size = 1; size < 200; size++) {
            node.expect("ZADD k %d m%d -> 1\nZINCRBY k -1 m0".formatted(size, size));
            node.expect("ZRANK k m%d -> %d".formatted(size, size));
        }
        assertReplicaAgrees();
    }

    private static List<Long> takeAll(Account hoard, int bytes) {
        List<Long> taken = new ArrayList<>();
        try {
            while (true) {
                taken.add(hoard.allocate(bytes));
            }
        } catch (MemoryExhaustedException e) {
            return taken;
        }
    }

    private void addMany(String type, String key, int count, int ttlMs) {
        StringBuilder line = new StringBuilder("?ADDEX " + key + " PX " + ttlMs + " MEMBERS " + count);
        for (int i = 0; i < count; i++) {
            line.append(" ~m").append(i);
        }
        assertThat(node.call(as(type, line.toString()))).isEqualTo(Integer.toString(count));
    }

    private Slice dump(String key) {
        return ((Reply.Bulk) node.ask("DUMP", key)).bytes();
    }

    private String restore(byte[] payload) {
        TestClient client = replica.connect();
        client.send(Request.of(
                List.of(Slice.of("RESTORE"), Slice.of("k"), Slice.of("0"), Slice.of(payload), Slice.of("REPLACE"))));
        return client.read();
    }

    private void assertReplicaAgrees() {
        node.replicateTo(replica);
        assertThat(digest(replica)).isEqualTo(digest(node));
    }

    private static String digest(TestNode of) {
        return Digests.ofAll(of.engine.keyspace()).toHex();
    }

    private static String as(String type, String transcript) {
        return transcript.replace("?", type).replace("~", type.equals("Z") ? "1 " : "");
    }
}
