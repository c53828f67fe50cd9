package dev.ebb.lab.cluster;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** The address that local servers listen on, and its free ports. */
public final class Loopback {
    public static final String HOST = "127.0.0.1";

    // Below the range that the OS gives to outgoing connections, one of which could take a restarting server's port.
    private static final int LOWEST_PORT = 10_000;
    private static final int HIGHEST_PORT = 32_000;
    private static final int ATTEMPTS = 100;

    private Loopback() {}

    public static int freePort() {
        return freePorts(1);
    }

    /** The first of {@code count} consecutive ports that nothing listens on. */
    public static int freePorts(int count) {
        return ThreadLocalRandom.current()
                .ints(ATTEMPTS, LOWEST_PORT, HIGHEST_PORT - count)
                .filter(first -> IntStream.range(first, first + count).allMatch(Loopback::isFree))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("found no " + count + " free ports on " + HOST));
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
