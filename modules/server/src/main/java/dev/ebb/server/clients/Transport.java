package dev.ebb.server.clients;

/** A client's socket. */
public interface Transport {
    /** Copies the bytes and starts sending them. */
    void send(byte[] bytes, int from, int length);

    /** Bytes that the OS has not taken yet. */
    long unsentBytes();

    /** Closes once all has been sent. */
    void finish();

    void close();

    /** As {@code host:port}. */
    String remoteAddress();

    /** The server's end, as {@code host:port}. */
    String localAddress();

    /** Whether the client came over loopback or a Unix socket. */
    boolean isLocal();
}
