package dev.ebb.it.consensus;

import static dev.ebb.it.harness.Patience.await;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.ebb.it.harness.Child;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import redis.clients.jedis.RedisSentinelClient;

/**
 * A client library, set up as docs/group-clients.md says.
 *
 * @param writing adds a word to the set {@link #KEY}, or throws
 */
record LibraryClient(Consumer<String> writing, Runnable closing) {
    static final String KEY = "written";

    /** Each script takes the password and the nodes as arguments, and answers each line of its input with one. */
    private static final String NODE_SCRIPT = """
            const [password, ...nodes] = process.argv.slice(1);
            %s
            const redis = connect(nodes, password).on("error", () => {});
            require("readline").createInterface({ input: process.stdin })
              .on("line", word => redis.sadd("written", word).then(() => "OK", e => e.message).then(console.log))
              .on("close", () => process.exit());
            """;

    private static final String PYTHON_SCRIPT = """
            import sys
            %s
            client = connect(sys.argv[2:], sys.argv[1])
            for word in sys.stdin:
                try:
                    client.sadd("written", word.strip())
                    print("OK", flush=True)
                except Exception as failure:
                    print(repr(failure), flush=True)
            """;

    static LibraryClient jedis(List<String> nodes, String password) {
        RedisSentinelClient jedis = ManualClients.jedis(nodes, password);
        return new LibraryClient(word -> jedis.sadd(KEY, word), jedis::close);
    }

    static LibraryClient lettuce(List<String> nodes, String password) {
        RedisClient lettuce = ManualClients.lettuce(nodes, password);
        RedisCommands<String, String> commands = lettuce.connect().sync();
        return new LibraryClient(word -> commands.sadd(KEY, word), lettuce::shutdown);
    }

    static LibraryClient redisson(List<String> nodes, String password) {
        RedissonClient redisson = ManualClients.redisson(nodes, password);
        return new LibraryClient(
                word -> redisson.getSet(KEY, StringCodec.INSTANCE).add(word),
                () -> redisson.shutdown(0, 5, TimeUnit.SECONDS));
    }

    /** @param module the name under which a release of ioredis is installed */
    static LibraryClient ioredis(Processes processes, String module, List<String> nodes, String password) {
        Path node = Programs.onPath("node");
        require(processes, module, Programs.command(node, "-e", "require.resolve('" + module + "')"));
        String example = examples("js").get(0).replace("\"ioredis\"", "\"" + module + "\"");
        return script(processes, Programs.command(node, "-e", NODE_SCRIPT.formatted(example), password), nodes);
    }

    static LibraryClient redisPy(Processes processes, List<String> nodes, String password) {
        Path python = Optional.ofNullable(System.getenv("REDIS_PY_PYTHON"))
                .map(Path::of)
                .orElseGet(() -> Programs.onPath("python3"));
        require(processes, "redis-py", Programs.command(python, "-c", "import redis"));
        String script = PYTHON_SCRIPT.formatted(examples("python").get(0));
        return script(processes, Programs.command(python, "-c", script, password), nodes);
    }

    /** The manual's blocks of code in a language. */
    static List<String> examples(String language) {
        return Programs.examples("group-clients.md", language);
    }

    private static void require(Processes processes, String library, List<String> probe) {
        if (processes.run(probe).status() != 0) {
            String reason = "Skipped: " + library + " is not installed. Run the tests with .ci/run, which installs it.";
            System.err.println(reason);
            abort(reason);
        }
    }

    private static LibraryClient script(Processes processes, List<String> command, List<String> nodes) {
        Child child =
                processes.spawn(Stream.concat(command.stream(), nodes.stream()).toList());
        return new LibraryClient(word -> write(child, word), child::kill);
    }

    private static void write(Child child, String word) {
        int before = child.out().length();
        child.type(word + "\n");
        String answer = await("the script's answer")
                .failFast("the script has exited", () -> !child.isAlive())
                .until(() -> child.out().substring(before), line -> line.endsWith("\n"));
        if (!answer.equals("OK\n")) {
            throw new IllegalStateException(answer);
        }
    }
}
