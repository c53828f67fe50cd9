package dev.ebb.replication.primary;

import dev.ebb.replication.link.Address;
import dev.ebb.resp.Numbers;
import dev.ebb.resp.Slice;

/**
 * What a connection has said about itself with REPLCONF before it asks for the stream.
 *
 * @param followsRenames whether it understands a new id after CONTINUE
 * @param wantsSnapshotOnly whether it is a backup tool, which takes no stream
 */
public record Introduction(String host, long port, boolean followsRenames, boolean wantsSnapshotOnly) {
    private static final int MAX_HOST_BYTES = 255;

    /** A connection that has said nothing yet. */
    public static Introduction from(String host) {
        return new Introduction(host, 0, false, false);
    }

    /** @throws IllegalArgumentException with the text of the error reply */
    public Introduction with(Slice option, Slice value) {
        return switch (option.keyword()) {
            case "listening-port" -> new Introduction(host, number(value), followsRenames, wantsSnapshotOnly);
            case "ip-address" -> new Introduction(hostName(value), port, followsRenames, wantsSnapshotOnly);
            case "capa" -> new Introduction(host, port, followsRenames || value.is("psync2"), wantsSnapshotOnly);
            case "rdb-only" -> new Introduction(host, port, followsRenames, flag(value));
            // Every version that sends this reads the one format that Ebb writes.
            case "version" -> this;
            default -> throw new IllegalArgumentException("Unrecognized REPLCONF option: " + option);
        };
    }

    private static long number(Slice value) {
        if (!Numbers.isLong(value)) {
            throw new IllegalArgumentException("value is not an integer or out of range");
        }
        return Numbers.parseOrMin(value);
    }

    private static boolean flag(Slice value) {
        long number = number(value);
        if (number != 0 && number != 1) {
            throw new IllegalArgumentException("value is out of range, value must between 0 and 1");
        }
        return number == 1;
    }

    private static String hostName(Slice value) {
        String complaint = "REPLCONF ip-address provided by replica instance is ";
        if (value.length() > MAX_HOST_BYTES) {
            throw new IllegalArgumentException(complaint + "too long: " + value.length() + " bytes");
        }
        if (!Address.isHost(value.toString())) {
            throw new IllegalArgumentException(complaint + "not a host name or an address");
        }
        return value.toString();
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
