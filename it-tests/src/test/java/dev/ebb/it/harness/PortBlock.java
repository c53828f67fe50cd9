package dev.ebb.it.harness;

import dev.ebb.lab.cluster.Loopback;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * Ports that belong to one test, whether or not anything listens on them at the moment.
 *
 * <p>A test claims its block by binding a UDP socket to the block's first port. That excludes other tests, even those of
 * another build, and ends with the JVM. The blocks lie above the ports that {@link Loopback} chooses by default, and
 * below those that the OS gives to outgoing connections.
 *
 * <p>The first half is handed out here. The second is for the programs that choose ports themselves: drills and clusters.
 */
final class PortBlock implements AutoCloseable {
    private static final int LOWEST_PORT = 24_000;
    private static final int BLOCKS = 68;
    private static final int HALF = 64;

    private final DatagramSocket claim = claimAny();
    private final int first = claim.getLocalPort();
    private int taken;

    /** The first of so many consecutive ports, which no later call returns. */
    synchronized int take(int count) {
        while (taken + count <= HALF) {
            int port = first + taken;
            taken += count;
            if (IntStream.range(port, port + count).allMatch(Loopback::isFree)) {
                return port;
            }
        }
        throw new IllegalStateException("a test has only " + HALF + " ports");
    }

    /** The value of {@link Loopback#PORTS_VARIABLE} for the test's processes. */
    String rangeForPrograms() {
        return (first + HALF) + "-" + (first + 2 * HALF - 1);
    }

    @Override
    public void close() {
        claim.close();
    }

    private static DatagramSocket claimAny() {
        int start = ThreadLocalRandom.current().nextInt(BLOCKS);
        for (int i = 0; i < BLOCKS; i++) {
            try {
                return new DatagramSocket(
                        new InetSocketAddress(Loopback.HOST, LOWEST_PORT + (start + i) % BLOCKS * 2 * HALF));
            } catch (SocketException e) {
                // Another test has this block.
            }
        }
        throw new IllegalStateException("all " + BLOCKS + " blocks of ports are claimed");
    }
}
