package dev.ebb.consensus;

import dev.ebb.base.settings.Directives;
import dev.ebb.consensus.ratis.RatisRaft;
import dev.ebb.consensus.setup.AbsentFeatures;
import dev.ebb.consensus.setup.ConsensusSettings;
import dev.ebb.consensus.setup.Endpoint;
import dev.ebb.consensus.setup.GroupFolder;
import dev.ebb.server.plugin.Durability;
import dev.ebb.server.plugin.Plugin;
import dev.ebb.server.plugin.PluginContext;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns on consensus mode: it builds a {@link Member} on a Ratis server. Unless {@code consensus-peers} is set, it
 * loads no class of Ratis.
 */
public final class ConsensusPlugin implements Plugin {
    private static final Logger LOG = LoggerFactory.getLogger(ConsensusPlugin.class);

    private record Built(PluginContext context, Endpoint endpoint, RatisRaft raft, Member member) {}

    /** Calls {@link Member#watch}. Its thread starts with the first task, so a server outside a group never has one. */
    private final ScheduledExecutorService watcher =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("ebb-raft-watch", true));

    private @Nullable ConsensusSettings settings;
    private @Nullable Built built;

    @Override
    public void declare(Directives directives) {
        settings = new ConsensusSettings(directives);
    }

    @Override
    public @Nullable Durability start(PluginContext context) throws IOException {
        if (settings == null || settings.peers().isEmpty()) {
            GroupFolder.checkAbsent(context.folder());
            return null;
        }
        AbsentFeatures.checkSettings(context.directives());
        Endpoint endpoint = Endpoint.of(context, settings);
        GroupFolder folder = GroupFolder.open(context, settings.peers().get(0).equals(endpoint.self()));
        RatisRaft raft = new RatisRaft(
                folder.path(),
                endpoint,
                settings,
                folder.seed(),
                () -> context.loop().execute(() -> {}));
        Member member = new Member(memberContextOf(context), settings, endpoint.self(), raft, raft.links());
        built = new Built(context, endpoint, raft, member);
        return member;
    }

    /**
     * Starts Raft, last of all. From then on this node votes and may be elected, which a node must not do if a mistake
     * in its configuration is about to stop it.
     */
    @Override
    public void open() throws IOException {
        if (built == null) {
            return;
        }
        built.raft.start();
        LOG.info(
                "Listening on {} for Raft, {}",
                built.endpoint.self().raftAddress(),
                built.endpoint.credentials() == null ? "with neither TLS nor a password" : "with mutual TLS");
        watch(built.member, built.context);
    }

    @Override
    public void close() {
        watcher.shutdownNow();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It runs until the server stops, and reports its own failure.
    private void watch(Member member, PluginContext context) {
        Runnable watching = () -> {
            try {
                member.watch();
            } catch (RuntimeException | Error e) {
                LOG.error("Cannot watch over this member", e);
                context.loop().execute(() -> context.shutdown().fail("Nothing watches over this member any more"));
                throw e;
            }
        };
        watcher.scheduleWithFixedDelay(watching, 0, Member.TICK.toMillis(), TimeUnit.MILLISECONDS);
    }

    private static MemberContext memberContextOf(PluginContext context) {
        return new MemberContext(
                context.engine(),
                context.clients(),
                context.shutdown(),
                context.directives(),
                context.statistics(),
                context.folder(),
                context.folder().locate(GroupFolder.STAGED),
                context.loop());
    }
}
