package dev.ebb.consensus.state;

import dev.ebb.base.settings.Directive;
import java.util.Set;
import java.util.regex.Pattern;

/** The directives that say where one node is and keeps its files. Members neither share nor compare them. */
final class OwnDirectives {
    private static final Pattern PLACE = Pattern.compile(".*(file|filename|dir|dirname|port|bind)");

    private static final Set<String> OTHERS = Set.of(
            "unixsocket",
            "unixsocketperm",
            "replica-announce-ip",
            "replica-priority",
            "consensus-peers",
            "consensus-routes");

    private OwnDirectives() {}

    static boolean includes(Directive<?> directive) {
        return PLACE.matcher(directive.name()).matches() || OTHERS.contains(directive.name());
    }
}
