package dev.ebb.sharding;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.consensus.Member;
import dev.ebb.consensus.log.LoggedState;
import dev.ebb.server.plugin.Durability;
import dev.ebb.server.plugin.Plugin;
import dev.ebb.server.plugin.PluginContext;
import dev.ebb.sharding.state.ShardState;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds nothing unless {@code cluster-enabled} is set. */
public final class ShardingPlugin implements Plugin {
    private @Nullable Directive<Boolean> isEnabled;

    @Override
    public void declare(Directives directives) {
        isEnabled = directives
                .yesNo(
                        "cluster-enabled",
                        false,
                        "Lets this node's consensus group be a shard of a cluster. It serves keys only once it is one.")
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
            return new ShardMember(member);
        }
        member.state().add(new NoShard());
        return chosen;
    }

    /** A member that ignored its shard's record would serve keys that the shard does not own. */
    private static final class NoShard implements LoggedState {
        @Override
        public void clear() {}

        @Override
        public void writeTo(Map<String, String> header) {}

        @Override
        public void readFrom(Map<String, String> header) throws IOException {
            if (header.containsKey(ShardState.HEADER_FIELD)) {
                throw new IOException("it is a shard's, and this node lacks `cluster-enabled yes`");
            }
        }
    }
}
