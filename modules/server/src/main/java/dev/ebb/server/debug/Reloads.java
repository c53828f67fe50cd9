package dev.ebb.server.debug;

import dev.ebb.aof.Aof;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Pauses;
import dev.ebb.commands.Suspension;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.resp.RespWriter;
import dev.ebb.server.engine.Engine;
import dev.ebb.server.lifecycle.Shutdown;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Loads a running server's data from its own files again. Writes are paused from before the file is written until it
 * has been read, so that none falls in between. A load that fails stops the server, as it does at the start: what is
 * left in memory must not be saved over the file.
 */
public final class Reloads {
    /** Something that may take many turns. */
    private interface Step {
        void run(Consumer<@Nullable IOException> done) throws IOException;
    }

    private final Engine engine;
    private final Keyspace keyspace;
    private final Aof aof;
    private final Shutdown shutdown;
    private boolean underWay;

    public Reloads(Engine engine, Aof aof, Shutdown shutdown) {
        this.engine = engine;
        this.aof = aof;
        this.shutdown = shutdown;
        keyspace = engine.keyspace();
    }

    public void reloadRdb(Call call) {
        List<String> options = call.wordsFrom(2).stream().map(Slice::keyword).toList();
        if (!Set.of("merge", "noflush", "nosave").containsAll(options)) {
            throw Errors.of("DEBUG RELOAD only supports the MERGE, NOFLUSH and NOSAVE options.");
        }
        boolean saves = !options.contains("nosave");
        Step prepare = saves ? engine.rdb()::save : done -> done.accept(null);
        reload(call, !saves, prepare, done -> {
            // The file is opened now and read in later turns, so one that is missing costs no data.
            engine.rdb().load(engine.loader(), header -> {}, failure -> {
                if (failure == null && !saves) {
                    aof.restart();
                }
                done.accept(failure);
            });
            if (!options.contains("noflush")) {
                keyspace.flushAll();
                keyspace.libraries().clear();
            }
        });
    }

    public void reloadAof(Call call) {
        reload(call, true, aof::flush, done -> {
            if (!aof.hasData()) {
                throw new IOException("there is no AOF");
            }
            aof.load(engine.newReplayer(), header -> {}, done);
            aof.restart();
            engine.executor().blockedKeys().failAll("UNBLOCKED the data is being loaded again");
            keyspace.flushAll();
            keyspace.libraries().clear();
        });
    }

    /**
     * @param misleadsReplicas whether replicas would get the loaded commands a second time, or miss the load's changes
     */
    private void reload(Call call, boolean misleadsReplicas, Step prepare, Step load) {
        if (underWay) {
            throw Errors.of("cannot reload: another reload is under way");
        }
        Suspension waiting = call.suspend();
        setUnderWay(true);
        Consumer<@Nullable IOException> finish = failure -> {
            setUnderWay(false);
            waiting.resume(
                    failure == null
                            ? RespWriter::ok
                            : reply -> reply.error("ERR cannot reload: " + failure.getMessage()));
        };
        Step checkedLoad = done -> {
            check(misleadsReplicas);
            load.run(failure -> {
                if (failure != null) {
                    shutdown.fail("Cannot load the data: " + failure.getMessage());
                }

                done.accept(failure);
            });
        };
        call.afterwards(() -> start(prepare, failure -> {
            if (failure == null) {
                start(checkedLoad, finish);
            } else {
                finish.accept(failure);
            }
        }));
    }

    private void check(boolean misleadsReplicas) throws IOException {
        if (keyspace.rules().isReplica()) {
            throw new IOException("a replica's data comes from its primary");
        }
        if (misleadsReplicas && keyspace.effects().hasFeed()) {
            throw new IOException("this server keeps a backlog for replicas, which would go wrong");
        }
    }

    private void start(Step step, Consumer<@Nullable IOException> done) {
        try {
            // Half-loaded data must not be saved, and there is one load at a time.
            if (engine.loader().isLoading()) {
                throw new IOException("the data is being loaded");
            }
            step.run(done);
        } catch (IOException e) {
            done.accept(e);
        }
    }

    private void setUnderWay(boolean isUnderWay) {
        underWay = isUnderWay;
        engine.pauses().set(this, isUnderWay ? Pauses.Scope.WRITES : Pauses.Scope.NONE);
    }
}
