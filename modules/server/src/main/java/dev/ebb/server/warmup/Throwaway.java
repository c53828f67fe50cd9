package dev.ebb.server.warmup;

import dev.ebb.base.io.Disk;
import dev.ebb.base.settings.Thresholds;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;

/** A whole server on a thread of its own, which shares nothing but the JVM with the real one. It starts with no port. */
public interface Throwaway extends AutoCloseable {
    /** Starts throwaway servers. */
    interface Factory {
        /** @param arguments those of {@code ebb server} */
        Throwaway start(List<String> arguments, Disk disk, Thresholds thresholds) throws IOException;
    }

    /** Listens on the loopback address, at a port that the OS chooses. */
    InetSocketAddress openPort() throws IOException;

    /** When this returns, the server has counted every client that it will ever get from that port. */
    void closePort() throws IOException;

    /** Returns when its threads have ended, and its sockets and memory are free. */
    @Override
    void close();
}
