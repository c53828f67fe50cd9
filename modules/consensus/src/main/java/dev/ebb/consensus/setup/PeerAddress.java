package dev.ebb.consensus.setup;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.replication.link.Address;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A node of a group, with its ports for clients and for Raft. */
public record PeerAddress(Address address, int raftPort) {
    private static final Pattern FORM = Pattern.compile("(.+):(\\d{1,5}):(\\d{1,5})");

    /** @throws IllegalArgumentException unless it is {@code host:port:raftport} */
    public static PeerAddress parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        if (!parts.matches() || !Address.isHost(parts.group(1))) {
            throw new IllegalArgumentException(
                    "a peer is host:port:raftport, and " + Words.quote(Slice.of(text)) + " is not");
        }
        return new PeerAddress(new Address(parts.group(1), port(parts.group(2))), port(parts.group(3)));
    }

    /** What names it in the group: the address that its clients use. */
    public String name() {
        return address.toString();
    }

    public String raftAddress() {
        return address.host() + ":" + raftPort;
    }

    @Override
    public String toString() {
        return address + ":" + raftPort;
    }

    private static int port(String digits) {
        return (int) Syntaxes.parseInteger(digits, 1, Address.MAX_PORT);
    }
}
