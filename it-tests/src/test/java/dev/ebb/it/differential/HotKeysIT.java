package dev.ebb.it.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.client.Client;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares HOTKEYS with Redis's in all but the times that it measures. */
class HotKeysIT extends BesideRedis {
    /** Each is tried while no survey runs, and then again, when it may have started one. */
    private static final String STARTS = """
            START
            START METRICS
            START METRICS 1
            START COUNT 1 CPU
            START METRICS 0 CPU
            START METRICS 3 CPU NET CPU
            START METRICS x CPU
            START METRICS 2 CPU
            START METRICS 2 CPU cpu
            START METRICS 2 NET NET
            START METRICS 1 junk COUNT 0
            START METRICS 2 junk net
            START METRICS 1 CPU NET
            START METRICS 1 CPU junk 1
            START METRICS 1 CPU COUNT
            START METRICS 1 CPU COUNT 0
            START METRICS 1 CPU COUNT 65
            START METRICS 1 CPU DURATION 0
            START METRICS 1 CPU DURATION 1000001
            START METRICS 1 CPU SAMPLE 0
            START METRICS 1 CPU SAMPLE 2147483648
            START METRICS 1 CPU SLOTS
            START METRICS 1 CPU SLOTS 1 1
            start metrics 1 cpu count 1 count 64 duration 1000000 sample 2147483647
            """;

    @Test
    void optionsAndStatesGetTheSameReplies() {
        Twins twins = new Twins(ebb, redis);

        for (String start : STARTS.lines().toList()) {
            List.of(start, start, "RESET", "STOP", "STOP", "RESET", "GET", "GET more")
                    .forEach(line -> twins.run("HOTKEYS " + line));
        }
        twins.run("HOTKEYS");
        twins.run("HOTKEYS junk");

        assertThat(twins.differences).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"2, 2 CPU NET", "3, 2 NET CPU", "2, 1 NET COUNT 2", "3, 1 CPU"})
    void reportsHaveTheSameFieldsAndCountTheSameBytes(int protocol, String metrics) throws IOException {
        assertThat(report(ebb, protocol, metrics)).isEqualTo(report(redis, protocol, metrics));
    }

    private static List<Object> report(Client server, int protocol, String metrics) throws IOException {
        server.call("HELLO", Integer.toString(protocol));
        server.call(("HOTKEYS START METRICS " + metrics).split(" "));
        server.call("SET", "big", "v".repeat(1000));
        server.call("MGET", "big", "missing", "big");
        server.ask("LPUSH", "big", "refused");
        server.ask("GET", "rejected", "unread");
        server.call("EVAL", "return redis.call('GET', 'undeclared')", "1", "declared");
        server.call("PING");
        server.call("HOTKEYS", "STOP");
        server.call("GET", "late");

        Reply report = server.call("HOTKEYS", "GET").items().get(0);
        List<Object> timeless = new ArrayList<>(List.of(((Reply.Aggregate) report).shape()));
        Declared.fields(report).forEach((name, value) -> {
            timeless.add(name);
            if (name.equals("by-cpu-time-us")) {
                timeless.add(Declared.fields(value).keySet());
            } else {
                timeless.add(name.matches(".*-[mu]s") ? value.getClass() : value);
            }
        });
        return timeless;
    }
}
