package dev.ebb.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/** Writes to keys of every type, with deadlines on keys and on fields, and reads them back in a form that any server gives. */
public final class EveryType {
    private static final String LIBRARY = "#!lua name=shop\nredis.register_function('price', function() return 42 end)";

    /** A # stands for the round's number, and a % for its last digit. */
    private static final List<String> ROUND = List.of(
            "SELECT 1",
            "SET session:% # EX 10000",
            "SELECT 0",
            "INCRBYFLOAT total 0.25",
            "APPEND log #",
            "SETBIT bits # 1",
            "PFADD visitors #",
            "RPUSH queue a# b#",
            "LPOP queue",
            "SADD numbers # -#",
            "SPOP numbers",
            "SADD tags:% t#",
            "PEXPIRE tags:% 9000000",
            "ZADD scores #.5 m#",
            "ZINCRBY top 1 m%",
            "GEOADD places 1%.5 4%.5 p%",
            "HSET user f# # name:% n#",
            "HEXPIRE user 10000 FIELDS 1 f#",
            "HSETEX cart EX 20000 FIELDS 2 a% # b% #",
            "HPERSIST cart FIELDS 1 b%",
            "HINCRBY plain f% 1",
            "XADD events * n #",
            "XREADGROUP GROUP workers w% COUNT 1 STREAMS events >",
            "XADD capped MAXLEN 5 * n #",
            "EVAL redis.call('incr',KEYS[1]) 1 scripted",
            "INCR rounds");

    private EveryType() {}

    /** Prepares an empty server, and writes enough rounds for collections to outgrow their packed forms. */
    public static void fill(Server server) {
        Caller caller = new Caller(server);
        assertThat(caller.call("FUNCTION", "LOAD", LIBRARY)).isEqualTo("shop");
        assertThat(caller.call("XGROUP", "CREATE", "events", "workers", "0", "MKSTREAM"))
                .isEqualTo("OK");
        for (int round = 0; round < 600; round++) {
            assertThat(write(caller, round)).isTrue();
        }
    }

    /** Runs one round as a transaction, and returns false if the server has become a replica. */
    public static boolean write(Caller caller, int round) {
        caller.send("MULTI");
        for (String line : ROUND) {
            caller.send(line.replace("#", Integer.toString(round))
                    .replace("%", Integer.toString(round % 10))
                    .split(" "));
        }
        caller.send("EXEC");
        String replies = Stream.generate(caller::reply).limit(ROUND.size() + 2).collect(Collectors.joining(" "));
        if (replies.contains("READONLY")) {
            return false;
        }
        assertThat(replies).doesNotContain("ERR", "EXECABORT", "Exception");
        return true;
    }

    /** Each key's deadline and value, under its database and name. */
    public static Map<String, Object> contents(Server server) {
        Map<String, Object> contents = new TreeMap<>();
        Jedis db = server.connect();
        contents.put(
                "function",
                db.functionList().stream()
                        .map(library -> library.getLibraryName())
                        .toList());
        for (int database = 0; database < 2; database++) {
            db.select(database);
            for (String key : db.keys("*")) {
                contents.put(database + " " + key, List.of(db.pexpireTime(key), value(db, key)));
            }
        }
        return contents;
    }

    private static Object value(Jedis db, String key) {
        return switch (db.type(key)) {
            case "string" ->
                key.equals("visitors") ? db.pfcount(key) : HexFormat.of().formatHex(db.get(key.getBytes(UTF_8)));
            case "list" -> db.lrange(key, 0, -1);
            case "set" -> new TreeSet<>(db.smembers(key));
            case "zset" -> db.zrangeWithScores(key, 0, -1);
            case "hash" -> {
                Map<String, String> fields = new TreeMap<>(db.hgetAll(key));
                yield List.of(fields, db.hpexpireTime(key, fields.keySet().toArray(String[]::new)));
            }
            default ->
                List.of(
                        db.xrange(key, "-", "+").toString(),
                        db.xinfoGroups(key).stream()
                                .map(group -> List.of(
                                        group.getLastDeliveredId(),
                                        new TreeMap<>(db.xpending(key, group.getName())
                                                .getConsumerMessageCount())))
                                .toList());
        };
    }
}
