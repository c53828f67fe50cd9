package dev.ebb.server.plugin;

import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Statistics;
import dev.ebb.server.clients.Clients;
import dev.ebb.server.engine.Engine;
import dev.ebb.server.host.DataFolder;
import dev.ebb.server.lifecycle.Shutdown;
import dev.ebb.server.net.Listeners;
import dev.ebb.server.tls.Tls;
import java.util.concurrent.Executor;

/**
 * What a plug-in gets of a server.
 *
 * @param loop runs a task on the server's thread, and causes a turn
 */
public record PluginContext(
        Engine engine,
        Clients clients,
        Shutdown shutdown,
        Directives directives,
        Statistics statistics,
        DataFolder folder,
        Listeners listeners,
        Tls tls,
        Executor loop) {}
