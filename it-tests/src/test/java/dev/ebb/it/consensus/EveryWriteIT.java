package dev.ebb.it.consensus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.Trio;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A member's data changes only as the log says. */
class EveryWriteIT {
    private static final String LIBRARY = """
            #!lua name=hiding
            redis.register_function('hide', function()
                redis.set_repl(redis.REPL_NONE)
                redis.call('SADD', 'set', 1, 2, 3)
                return redis.call('SPOP', 'set')
            end)""";

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void noWriteStaysOutOfTheLog() {
        Trio trio = new Trio(processes, "--enable-debug-command", "yes").start();
        Caller leader = new Caller(trio.leader());
        Server follower = trio.followers().get(0);
        for (String target : List.of("NONE", "AOF", "REPLICA")) {
            leader.call("EVAL", "redis.set_repl(redis.REPL_" + target + ") return redis.call('INCRBY', 'n', 100)", "0");
        }
        leader.call("FUNCTION", "LOAD", LIBRARY);
        leader.call("FCALL", "hide", "0");
        leader.call("PFADD", "sketch", "a", "b");
        assertThat(leader.call("INCR", "n")).isEqualTo("301");
        trio.awaitWhole();

        Caller other = new Caller(follower);
        assertThat(other.call("EVAL", "redis.set_repl(redis.REPL_NONE) return redis.call('DEL', 'n')", "0"))
                .startsWith("READONLY");
        assertThat(other.call("CONFIG", "SET", "replica-read-only", "no")).contains("from the Raft log alone");
        assertThat(other.call("DEBUG", "RELOAD", "NOSAVE")).contains("from the Raft log alone");
        // On a primary this read caches its result in the key, and a limit on memory evicts.
        assertThat(other.call("PFCOUNT", "sketch")).isEqualTo("2");
        assertThat(other.call("CONFIG", "SET", "maxmemory-policy", "allkeys-random", "maxmemory", "1"))
                .isEqualTo("OK");

        assertThat(other.call("GET", "n")).isEqualTo("301");
        assertThat(other.call("SCARD", "set")).isEqualTo("2");
        assertThat(trio.nodes())
                .extracting(node -> new Caller(node).call("DEBUG", "DIGEST"))
                .containsOnly(leader.call("DEBUG", "DIGEST"));
    }
}
