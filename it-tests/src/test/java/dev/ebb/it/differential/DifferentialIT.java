package dev.ebb.it.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.seeds.Seeds;
import dev.ebb.commands.declaration.Group;
import dev.ebb.commands.generator.Grammar;
import dev.ebb.commands.generator.RequestGenerator;
import dev.ebb.commands.generator.Vocabulary;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code -Debb.seed} and {@code -Debb.requests} make other and longer runs. */
class DifferentialIT extends BesideRedis {
    private static final long SEED = Seeds.ofRun();
    private static final int REQUESTS = Integer.getInteger("ebb.requests", 25_000);
    private static final int REQUESTS_PER_DATA_CHECK = 250;

    private static final String SCRIPT = "return redis.pcall(unpack(ARGV))";

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void randomRequestsGetTheSameRepliesAndLeaveTheSameData(int protocol) throws IOException {
        compare(protocol, REQUESTS, command -> true);
    }

    /** A released entry or a repeat takes several commands on one key, which seldom meet among all the others. */
    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void streamRequestsAloneDoToo(int protocol) throws IOException {
        compare(protocol, REQUESTS / 5, command -> command.group() == Group.STREAM);
    }

    private void compare(int protocol, int requestCount, Predicate<Grammar> isWanted) throws IOException {
        List<Grammar> compared = Declared.allOf(ebb).stream()
                .filter(isWanted)
                .filter(command -> !Coverage.isExcused(command.name()))
                .toList();
        List<Grammar> pool = compared.stream()
                .flatMap(command -> Collections.nCopies(weight(command), command).stream())
                .toList();
        ebb.call("HELLO", Integer.toString(protocol));
        redis.call("HELLO", Integer.toString(protocol));
        Random random = new Random(SEED * 10 + protocol);
        RequestGenerator requests = new RequestGenerator(random, new Vocabulary(random));
        Twins twins = new Twins(ebb, redis);

        for (int i = 1; i <= requestCount; i++) {
            Grammar command = pool.get(random.nextInt(pool.size()));
            List<String> words = requests.next(command);
            if (!Coverage.isKnownDifference(words)) {
                send(twins, command.name(), words, random);
                tidy(twins, command.name(), words);
            }
            twins.recover();
            if (i % REQUESTS_PER_DATA_CHECK == 0) {
                twins.compareData();
            }
        }

        assertThat(String.join("\n", twins.differences.values()))
                .as("seed " + SEED)
                .isEmpty();
        assertThat(compared.stream().map(Grammar::name).filter(name -> !twins.succeeded.contains(name)))
                .as("commands that are neither covered nor excused")
                .isEmpty();
    }

    @Test
    void commandsHaveRedisAritiesAndKeyPositions() throws IOException {
        List<String> differences = new ArrayList<>();
        for (Grammar command : Declared.allOf(ebb)) {
            Reply theirs = redis.call("COMMAND", "INFO", command.name()).items().get(0);
            Reply ours = ebb.call("COMMAND", "INFO", command.name()).items().get(0);
            if (!Coverage.isExcused(command.name())
                    && command.group() != Group.PUBSUB
                    && !routing(ours).equals(routing(theirs))) {
                differences.add(routing(ours) + ", where Redis has " + routing(theirs));
            }
        }

        assertThat(String.join("\n", differences)).isEmpty();
    }

    /** What clients and proxies act on. */
    private static String routing(Reply info) {
        List<Reply> items = info.items();
        return Stream.of(0, 1, 3, 4, 5).map(i -> items.get(i).text()).toList() + " "
                + items.get(2).items().stream()
                        .map(Reply::text)
                        .filter(flag -> flag.matches("write|readonly|denyoom|blocking|movablekeys"))
                        .sorted()
                        .toList();
    }

    static int weight(Grammar command) {
        if (Coverage.WRAPPERS.contains(command.name())) {
            return 0;
        }
        return command.isSweeping() ? 1 : command.isBuilder() ? 24 : 4;
    }

    private static void send(Twins twins, String name, List<String> words, Random random) {
        if ((name.contains("lex") || words.contains("BYLEX")) && words.size() > 2) {
            // A range by name means something only where all scores are the same.
            String key = words.get(name.equals("zrangestore") ? 2 : 1);
            twins.run("zunionstore", List.of("ZUNIONSTORE", key, "1", key, "WEIGHTS", "0"));
        }
        if (name.startsWith("sort")
                && words.contains("BY")
                && twins.run("type", List.of("TYPE", words.get(1)))
                        .text()
                        .matches(words.contains("ALPHA") ? "z?set" : "set")) {
            // Members of equal weight keep the order of a hash table, which is open.
            return;
        }
        if (name.startsWith("sort") && words.containsAll(List.of("BY", "ALPHA", "LIMIT"))) {
            // Redis then sorts only in part, and puts elements of equal weight in another order than it does with no
            // LIMIT.
            return;
        }
        Vocabulary.preparationFor(words).ifPresent(request -> twins.run(name, request));
        int way = random.nextInt(30);
        if (name.matches("[hsz]?scan")) {
            twins.scan(name, words);
        } else if (name.matches("b[lrz].*(pop|move).*|xread.*") || way == 0) {
            twins.runAtomically(name, words);
        } else if (way == 1 && Likeness.isExact(name)) {
            String eval = random.nextBoolean() ? "eval" : "eval_ro";
            twins.run(
                    eval,
                    Stream.concat(Stream.of(eval, SCRIPT, "0"), words.stream()).toList());
        } else if (way == 2) {
            twins.run("WATCH string:0 hash:0 list:0");
            twins.run(name, words);
            twins.run("MULTI");
            twins.run(random.nextBoolean() ? "EXEC" : "DISCARD");
            twins.run("UNWATCH");
        } else {
            twins.run(name, words);
        }
    }

    /** Deletes the keys that the request may rightly have left different. */
    private static void tidy(Twins twins, String name, List<String> words) {
        // Each server chooses its own members, and has its own last digit for a distance.
        boolean differs = name.equals("spop") || words.contains("STOREDIST");
        for (String key :
                words.stream().filter(word -> word.matches("[a-z-]+:\\d")).toList()) {
            if (name.matches("xadd|xtrim") && words.contains("ACKED")) {
                twins.dropStreamIfGapsDiffer(key);
            }
            // Ebb notices a damaged HyperLogLog sooner.
            if (differs
                    || (name.matches("xreadgroup|xsetid") && twins.redisHasOvercounted(key))
                    || (name.matches("append|setrange|setbit|bitfield|bitop")
                            && twins.run("getrange", List.of("GETRANGE", key, "0", "3"))
                                    .equals(Reply.bulk("HYLL")))) {
                twins.run("del", List.of("DEL", key));
            }
        }
    }
}
