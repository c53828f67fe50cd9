package dev.ebb.tools.migrate;

import dev.ebb.client.HostPort;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the operator has chosen.
 *
 * @param copiesKeys whether to copy key by key, with the writers stopped, instead of following and failing over
 * @param ignoredCommands in lower case; their use on FROM is only warned of
 * @param fromAddress where TO reaches FROM, or null for the address in FROM's URL
 * @param toAddress where FROM reaches TO, or null for the address that TO's connection comes from
 * @param timeout how long a step may go without any sign of progress
 * @param folder where the comparison keeps its temporary files
 */
public record MigrationOptions(
        boolean onlyChecks,
        boolean copiesKeys,
        boolean copiesUsers,
        boolean compares,
        Set<String> ignoredCommands,
        @Nullable HostPort fromAddress,
        @Nullable HostPort toAddress,
        Duration timeout,
        Path folder) {}
