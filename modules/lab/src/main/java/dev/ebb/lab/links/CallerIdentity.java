package dev.ebb.lab.links;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Works out who has connected to the proxy, from the first bytes that they send. A replica gives the port that it
 * announces, as does a node on Redis Cluster's bus, and a Sentinel gives its name. Any other caller is a client, which
 * no fault touches.
 */
final class CallerIdentity {
    private static final int MAX_GREETING_CHARS = 2048;
    private static final Pattern GREETING =
            Pattern.compile("listening-port\r\n\\$\\d+\r\n(\\d{1,5})\r\n|SETNAME\r\n\\$\\d+\r\nsentinel-");

    /** A message on the bus begins with this signature, its length and its version. Its sender's port comes next. */
    private static final String BUS_SIGNATURE = "RCmb";

    private static final int BUS_PORT_OFFSET = 10;

    private final StringBuilder greeting = new StringBuilder();
    private final List<Route> routes;
    private @Nullable String name;

    CallerIdentity(Route route, List<Route> routes) {
        this.routes = routes;
        name = route.source();
    }

    @Nullable
    String name() {
        return name;
    }

    void hear(ByteBuf bytes) {
        int room = MAX_GREETING_CHARS - greeting.length();
        if (name != null || room == 0) {
            return;
        }
        greeting.append(bytes.toString(bytes.readerIndex(), Math.min(room, bytes.readableBytes()), ISO_8859_1));
        Matcher said = GREETING.matcher(greeting);
        if (greeting.indexOf(BUS_SIGNATURE) == 0 && greeting.length() >= BUS_PORT_OFFSET + Short.BYTES) {
            name = nodeAt((greeting.charAt(BUS_PORT_OFFSET) << Byte.SIZE) | greeting.charAt(BUS_PORT_OFFSET + 1));
        } else if (said.find()) {
            name = said.group(1) == null ? LinkProxy.SENTINELS : nodeAt(Integer.parseInt(said.group(1)));
        }
    }

    private @Nullable String nodeAt(int port) {
        return routes.stream()
                .filter(route -> route.port() == port)
                .map(Route::target)
                .findFirst()
                .orElse(null);
    }
}
