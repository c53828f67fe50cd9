package dev.ebb.server.clients;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Syntaxes;
import java.util.Map;

/** The limits on clients. */
public final class ClientSettings {
    final Directive<Integer> maxClients;
    final Directive<Boolean> protectedMode;
    final Directive<Integer> idleSeconds;
    final Directive<Long> maxQueryBytes;
    private final Directive<Map<OutputLimit.ClientClass, OutputLimit>> outputLimits;

    ClientSettings(Directives directives) {
        maxClients = directives.integer(
                "maxclients",
                10_000,
                1,
                Integer.MAX_VALUE,
                "The most clients that may be connected at once. Further clients get an error and are closed.");
        protectedMode = directives.yesNo(
                "protected-mode",
                true,
                "While the default user needs no password, takes only clients on loopback or a Unix socket.");
        idleSeconds = directives.integer(
                "timeout",
                0,
                0,
                Integer.MAX_VALUE,
                "Closes a client that has been idle for so many seconds, unless it is waiting for something or holds a"
                        + " `CONNECTION` lock. 0 is never.");
        maxQueryBytes = directives.declare(
                "client-query-buffer-limit",
                Syntaxes.size(1 << 20, 2000L << 20),
                1L << 30,
                "Closes a client with more bytes than this received and not yet run.");
        outputLimits = directives.declare(
                "client-output-buffer-limit",
                new OutputLimit.ByClass(),
                OutputLimit.DEFAULTS,
                "Closes a client whose unsent bytes pass the hard limit, or stay above the soft one for so long. 0 is no limit.");
    }

    public Directive<Integer> maxClients() {
        return maxClients;
    }

    public OutputLimit outputLimit(OutputLimit.ClientClass kind) {
        return requireNonNull(outputLimits.get().get(kind));
    }
}
