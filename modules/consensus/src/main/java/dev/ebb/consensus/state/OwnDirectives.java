package dev.ebb.consensus.state;

import dev.ebb.base.settings.Directive;
import java.util.List;
import java.util.Set;

/** The directives that say where one node is and keeps its files. Members neither share nor compare them. */
final class OwnDirectives {
    private static final List<String> PLACE_ENDINGS = List.of("file", "filename", "dir", "dirname", "port", "bind");

    private static final Set<String> OTHERS = Set.of(
            "unixsocket",
            "unixsocketperm",
            "replica-announce-ip",
            "replica-priority",
            "warm-up",
            "consensus-peers",
            "consensus-routes");

    private OwnDirectives() {}

    static boolean includes(Directive<?> directive) {
        for (String ending : PLACE_ENDINGS) {
            if (directive.name().endsWith(ending)) {
                return true;
            }
        }
        return OTHERS.contains(directive.name());
    }
}
