package dev.ebb.lab.cluster;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The address that local servers listen on, and its free ports. */
public final class Loopback {
    public static final String HOST = "127.0.0.1";

    /** The environment variable that confines the choice of ports to a range, such as {@code 7000-7099}. */
    public static final String PORTS_VARIABLE = "EBB_PORTS";

    static final int MAX_PORT = 65_535;

    // Below the range that the OS gives to outgoing connections, one of which could take a restarting server's port.
    private static final String USUAL_PORTS = "10000-23999";
    private static final Pattern RANGE = Pattern.compile("(\\d{1,5})-(\\d{1,5})");
    private static final int ATTEMPTS = 1000;

    private Loopback() {}

    public static int freePort() {
        return freePorts(1);
    }

    /** The first of {@code count} consecutive ports that nothing listens on. */
    public static int freePorts(int count) {
        return freePorts(count, range());
    }

    /** The same, but it avoids the ports of programs that have yet to start, which look free. */
    static int freePortsApartFrom(Set<Integer> taken, int count) {
        return IntStream.generate(() -> freePorts(count))
                .limit(ATTEMPTS)
                .filter(first -> IntStream.range(first, first + count).noneMatch(taken::contains))
                .findFirst()
                .orElseThrow(() -> new ClusterException(
                        PORTS_VARIABLE + " leaves the proxy no " + count + " ports apart from those of the nodes."));
    }

    /** So many free ports that are not taken, which need not be consecutive. */
    public static List<Integer> anyFreePorts(Set<Integer> taken, int count) {
        List<Integer> ports = candidates(1, range())
                .filter(port -> !taken.contains(port) && isFree(port))
                .limit(count)
                .boxed()
                .toList();
        if (ports.size() < count) {
            throw new ClusterException("the range " + range() + " of " + HOST + " has no " + count + " free ports.");
        }
        return ports;
    }

    static int freePorts(int count, String range) {
        return candidates(count, range)
                .filter(first -> IntStream.range(first, first + count).allMatch(Loopback::isFree))
                .findFirst()
                .orElseThrow(() -> new ClusterException(
                        "the range " + range + " of " + HOST + " has no " + count + " consecutive free ports."));
    }

    /** They start at a random port, so that programs which look at the same moment seldom find the same. */
    private static IntStream candidates(int count, String range) {
        Matcher bounds = RANGE.matcher(range);
        int lowest = bounds.matches() ? Integer.parseInt(bounds.group(1)) : 0;
        int highest = bounds.matches() ? Integer.parseInt(bounds.group(2)) : 0;
        if (lowest < 1 || highest < lowest || highest > MAX_PORT) {
            throw new ClusterException(
                    PORTS_VARIABLE + " must be a range of ports such as 7000-7099, not '" + range + "'.");
        }
        int choices = highest - lowest + 2 - count;
        int start = ThreadLocalRandom.current().nextInt(MAX_PORT);
        return IntStream.range(0, choices).map(step -> lowest + (start + step) % choices);
    }

    private static String range() {
        return System.getenv().getOrDefault(PORTS_VARIABLE, USUAL_PORTS);
    }

    public static boolean isFree(int port) {
        try (var probe = new ServerSocket()) {
            probe.bind(new InetSocketAddress(HOST, port));
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
