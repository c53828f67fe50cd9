package dev.ebb.sharding.context;

import dev.ebb.commands.Pauses;
import dev.ebb.consensus.Member;
import dev.ebb.consensus.MemberContext;
import dev.ebb.consensus.commands.GroupView;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.store.Table;
import dev.ebb.server.engine.Engine;
import dev.ebb.sharding.directory.Directory;
import dev.ebb.sharding.links.RefusedCall;
import dev.ebb.sharding.links.ShardLinks;
import dev.ebb.sharding.links.Subject;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.LineReader;
import dev.ebb.sharding.state.ShardState;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** What every part of a sharded node may use. None of it is a socket or a thread, so that the simulation can run it. */
public record ShardContext(
        Member member, ShardState state, ShardLinks links, Directory directory, MoveLimits limits, MoveTally tally) {
    public static ShardContext of(Member member) {
        MemberContext server = member.context();
        Keyspace keyspace = server.engine().keyspace();
        ShardState state = new ShardState(keyspace);
        return new ShardContext(
                member,
                state,
                new ShardLinks(member.group().links(), state, server.loop()),
                new Directory(keyspace.clock(), member.group().electionTimeout()),
                MoveLimits.of(server.directives()),
                new MoveTally());
    }

    public Engine engine() {
        return member.context().engine();
    }

    public Keyspace keyspace() {
        return engine().keyspace();
    }

    /** The records of database 0. A flush replaces the table. */
    public Table table() {
        return keyspace().database(0).table();
    }

    public GroupView group() {
        return member.view();
    }

    /** The election time-out, by which every wait between shards is measured. */
    public Duration timeout() {
        return member.group().electionTimeout();
    }

    /** The monotonic clock. */
    public long nowMs() {
        return keyspace().clock().monotonicMs();
    }

    public boolean pausesWrites() {
        return engine().pauses().scope() != Pauses.Scope.NONE;
    }

    /** A hand-over pauses all commands, and needs the log to stand still. Whatever it keeps out is asked for again. */
    public boolean pausesAll() {
        return engine().pauses().scope() == Pauses.Scope.ALL;
    }

    /** Calls the last known leader of a shard. */
    public CompletableFuture<LineReader> callLeader(String shardId, Subject subject, Line words) {
        return directory
                .find(shardId)
                .map(shard -> links.call(shard.leaderAsCallee(), subject, words, timeout()))
                .orElseGet(() -> CompletableFuture.failedFuture(new RefusedCall("it is not in this node's map yet")));
    }
}
