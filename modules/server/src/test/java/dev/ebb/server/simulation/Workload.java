package dev.ebb.server.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Random pipelines over few keys, so that commands meet each other's data. */
final class Workload {
    static final int DATABASES = 3;

    /** A word that starts with $ is filled in: see {@link #fill}. */
    private static final List<String> COMMANDS =
            """
        SET $s $value; SET $s $value PX $ttl; SET $s $n NX; SET $s $value KEEPTTL GET; SETEX $s 1 $value; MSET $s $n $s $value
        APPEND $s $value; INCR $s; INCRBYFLOAT $s 0.1; SETRANGE $s $n $value; SETBIT $s $n 1; BITOP XOR $s $s $s
        GETDEL $s; GETEX $s PX $ttl; GETEX $s PERSIST; GET $s; PFADD $p $member $member; PFMERGE $p $p; PFCOUNT $p
        RPUSH $l $value $member $member; LPUSH $l $member; LPOP $l; LMOVE $l $l LEFT RIGHT; LTRIM $l 1 -1; LREM $l 0 $member
        LINSERT $l BEFORE $member $value; BLPOP $l 0.2; BLMOVE $l $l RIGHT LEFT 0.2; LMPOP 2 $l $l LEFT COUNT 2; SORT $l ALPHA STORE $l
        SADD $e $member $member $n; SADD $e $n $n; SREM $e $member; SPOP $e; SPOP $e 2; SMOVE $e $e $member; SUNIONSTORE $e $e $e
        HSET $h $member $value $member $n; HSET $h $member $n $member $n; HDEL $h $member; HINCRBY $h $member 1; HINCRBYFLOAT $h $member 0.1
        HPEXPIRE $h $ttl FIELDS 2 $member $member; HPERSIST $h FIELDS 1 $member; HSETEX $h PX $ttl FIELDS 1 $member $n
        HGETEX $h PX $ttl FIELDS 1 $member; HGETDEL $h FIELDS 1 $member; HGETALL $h
        ZADD $z $n $member $n $member; ZINCRBY $z 0.1 $member; ZREM $z $member; ZPOPMIN $z; BZPOPMAX $z 0.2
        ZUNIONSTORE $z 2 $z $e; ZRANGESTORE $z $z 0 1; GEOADD $z 13.4 52.5 $member
        XADD $x * $member $value; XADD $x MAXLEN ~ 3 * $member $n; XTRIM $x MAXLEN 1; XGROUP CREATE $x g 0 MKSTREAM
        XREADGROUP GROUP g $member COUNT 2 BLOCK 200 STREAMS $x >; XAUTOCLAIM $x g $member 10 0
        DEL $any; UNLINK $any $any; PEXPIRE $any $ttl; PEXPIRE $any $ttl; EXPIRE $any -1; PERSIST $any; EXISTS $any $any
        RENAME $any other; COPY $any other DB $db REPLACE; MOVE $any $db; SELECT $db; PUBLISH news $value; WAIT 1 50
        """.lines().flatMap(line -> Stream.of(line.split("; "))).toList();

    private static final List<String> SWEEPING =
            List.of("FLUSHALL", "FLUSHDB", "SWAPDB $db $db", "SETRANGE $s 70000 $value");

    private static final List<String> SCRIPTS = List.of(
            "redis.call('SET', KEYS[1], redis.call('TIME')[2], 'PX', ARGV[1]) redis.call('SADD', KEYS[2], 1, 2, 3) return redis.call('SPOP', KEYS[2])",
            "redis.call('APPEND', KEYS[1], 'x') redis.call('PUBLISH', 'news', 'x') redis.call('SELECT', 1) redis.call('SADD', KEYS[2], ARGV[1]) error('halfway')",
            "for i = 1, 40 do redis.call('SET', 'many' .. i, i, 'PX', ARGV[1] + i) end");

    private final Timeline time;
    private final int keysPerType;

    Workload(Timeline time) {
        this.time = time;
        keysPerType = time.oneOf(1, 2, 3);
    }

    List<List<String>> nextPipeline() {
        List<List<String>> pipeline = new ArrayList<>();
        if (time.oneIn(3)) {
            pipeline.add(expand("SELECT $db"));
        }
        boolean isTransaction = time.oneIn(4);
        if (isTransaction) {
            pipeline.add(List.of("MULTI"));
        }
        for (int left = 1 + time.below(6); left > 0; left--) {
            pipeline.add(nextCommand());
        }
        if (isTransaction) {
            pipeline.add(List.of("EXEC"));
        }
        return pipeline;
    }

    private List<String> nextCommand() {
        if (time.oneIn(60)) {
            return List.of("EVAL", time.anyOf(SCRIPTS), "2", fill("$s"), fill("$e"), fill("$ttl"));
        }
        return expand(time.anyOf(time.oneIn(100) ? SWEEPING : COMMANDS));
    }

    private List<String> expand(String template) {
        return Stream.of(template.split(" ")).map(this::fill).toList();
    }

    private String fill(String word) {
        return switch (word) {
            case "$s", "$p", "$l", "$e", "$h", "$z", "$x" -> word.substring(1) + time.below(keysPerType);
            case "$any" -> fill(time.oneOf("$s", "$p", "$l", "$e", "$h", "$z", "$x"));
            case "$value" -> "v".repeat((int) time.upTo(400)) + time.below(1_000_000);
            case "$member" -> "m" + time.below(5);
            case "$n" -> Integer.toString(time.below(100));
            case "$ttl" -> Long.toString(1 + time.upTo(5000));
            case "$db" -> Integer.toString(time.below(DATABASES));
            default -> word;
        };
    }
}
