package dev.ebb.replication.link;

public record Address(String host, int port) {
    public static final int MAX_PORT = 65_535;

    /** @throws IllegalArgumentException if the host could break a line of INFO or of the log */
    public Address {
        if (!isHost(host)) {
            throw new IllegalArgumentException("Invalid master host");
        }
    }

    /** Whether the text has only the characters of a name or of an IP address. */
    public static boolean isHost(String text) {
        return text.matches("[\\w.:%\\[\\]-]{1,255}");
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
