package dev.ebb.sharding;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.consensus.Member;
import dev.ebb.consensus.log.LoggedState;
import dev.ebb.server.plugin.Durability;
import dev.ebb.server.plugin.Plugin;
import dev.ebb.server.plugin.PluginContext;
import dev.ebb.sharding.protocol.ClusterProtocol;
import dev.ebb.sharding.state.ShardState;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Builds nothing unless {@code cluster-enabled} is set. */
public final class ShardingPlugin implements Plugin {
    private @Nullable Directive<Boolean> isEnabled;
    private @Nullable Directive<Boolean> demandsTls;

    @Override
    public void declare(Directives directives) {
        isEnabled = directives
                .yesNo(
                        "cluster-enabled",
                        false,
                        "Lets this node's consensus group be a shard of a cluster. The group serves no keys until it has become a shard.")
                .fixedAtStart();
        demandsTls = directives
                .yesNo(
                        "tls-cluster",
                        false,
                        "With `yes`, a shard refuses to start unless `tls-replication` is on. That directive is what encrypts the links between nodes.")
                .fixedAtStart();
    }

    @Override
    public @Nullable Durability start(PluginContext context) {
        return null;
    }

    @Override
    public Durability extend(PluginContext context, Durability chosen) throws IOException {
        boolean isShard = isEnabled != null && isEnabled.get();
        if (!(chosen instanceof Member member)) {
            if (isShard) {
                throw new IOException("cluster-enabled needs consensus-peers, as each shard is a consensus group. For a"
                        + " shard with no replica, name only this server there");
            }
            return chosen;
        }
        if (isShard) {
            checkSettings(context.directives());
            return new ShardMember(member);
        }
        member.state().add(new NoShard());
        return chosen;
    }

    private void checkSettings(Directives directives) throws IOException {
        if (requireNonNull(demandsTls).get()
                && Boolean.FALSE.equals(
                        requireNonNull(directives.find("tls-replication")).get())) {
            throw new IOException("tls-cluster needs `tls-replication yes`, which encrypts the links between shards");
        }
        try {
            ClusterProtocol.checkKeyRules(directives);
        } catch (IllegalArgumentException e) {
            throw new IOException("key-rule: " + e.getMessage(), e);
        }
    }

    /** A member that ignored its shard's record would serve keys that the shard does not own. */
    private static final class NoShard implements LoggedState {
        private static final String LACK = "this node lacks `cluster-enabled yes`";

        @Override
        public void clear() {}

        @Override
        public void writeTo(Map<String, String> header) {}

        @Override
        public void readFrom(Map<String, String> header) throws IOException {
            if (header.containsKey(ShardState.HEADER_FIELD)) {
                throw new IOException("it is a shard's, and " + LACK + ". To found a plain group from a shard's backup,"
                        + " first load that in a single server and SAVE it: see docs/shard-backups.md");
            }
        }

        @Override
        public Optional<String> explainLackOf(String command) {
            return command.equals("shards")
                    ? Optional.of("its group is a shard of a cluster, and " + LACK)
                    : Optional.empty();
        }
    }
}
