package dev.ebb.consensus;

import dev.ebb.consensus.setup.Conflicts;
import dev.ebb.consensus.setup.ConsensusSettings;
import dev.ebb.consensus.setup.GroupFolder;
import dev.ebb.keyspace.settings.Directives;
import dev.ebb.server.plugin.Keeper;
import dev.ebb.server.plugin.Parts;
import dev.ebb.server.plugin.Plugin;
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
    public @Nullable Keeper start(Parts parts) throws IOException {
        if (settings == null || settings.peers().isEmpty()) {
            GroupFolder.checkAbsent(parts.folder());
            return null;
        }
        Conflicts.rule(parts);
        return Member.start(parts, settings);
    }
}
