package dev.ebb.consensus;

import dev.ebb.base.settings.Directives;
import dev.ebb.consensus.setup.Conflicts;
import dev.ebb.consensus.setup.ConsensusSettings;
import dev.ebb.consensus.setup.GroupFolder;
import dev.ebb.server.plugin.Durability;
import dev.ebb.server.plugin.Plugin;
import dev.ebb.server.plugin.PluginContext;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Loads nothing of Ratis unless {@code consensus-peers} is set. */
public final class ConsensusPlugin implements Plugin {
    private @Nullable ConsensusSettings settings;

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
        Conflicts.rule(context);
        return Member.start(context, settings);
    }
}
