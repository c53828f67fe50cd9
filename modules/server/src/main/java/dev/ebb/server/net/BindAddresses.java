package dev.ebb.server.net;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The addresses that {@code bind} names, less those that are to be skipped on this machine. */
record BindAddresses(List<InetAddress> all) {
    private static final Logger LOG = LoggerFactory.getLogger(BindAddresses.class);

    static BindAddresses resolve(List<String> words) throws IOException {
        List<InetAddress> all = new ArrayList<>();
        for (String word : words) {
            boolean isOptional = word.startsWith("-");
            String host = isOptional ? word.substring(1) : word;
            InetAddress address = find(host);
            if (address == null) {
                if (!isOptional) {
                    throw new IOException("Cannot listen on " + host + ": there is no such address");
                }
            } else if (isIpv6Wildcard(address) && !hasIpv6()) {
                LOG.warn("Not listening on {}, as this machine has no IPv6", host);
            } else if (!isOptional || address.isAnyLocalAddress() || canBind(address)) {
                all.add(address);
            }
        }
        return new BindAddresses(all.stream().distinct().toList());
    }

    /**
     * The addresses that need a socket. The JDK's sockets cannot be made IPv6-only, so its one for {@code ::} takes the
     * port on every address, and stands in for the others. {@link #covers} then tells which of its clients to keep.
     */
    List<InetAddress> sockets(boolean canBeIpv6Only) {
        List<InetAddress> wildcard =
                all.stream().filter(BindAddresses::isIpv6Wildcard).toList();
        return canBeIpv6Only || wildcard.isEmpty() ? all : wildcard;
    }

    /** Whether a client that dials this address of the machine is meant to get in. */
    boolean covers(InetAddress dialed) {
        for (InetAddress own : all) {
            if (own.equals(dialed)
                    || (own.isAnyLocalAddress() && (own instanceof Inet4Address) == (dialed instanceof Inet4Address))) {
                return true;
            }
        }
        return false;
    }

    static boolean isIpv6Wildcard(InetAddress address) {
        return address instanceof Inet6Address && address.isAnyLocalAddress();
    }

    static boolean isOnThisMachine(InetAddress address) throws IOException {
        return address.isAnyLocalAddress() || NetworkInterface.getByInetAddress(address) != null;
    }

    private static @Nullable InetAddress find(String host) {
        return new InetSocketAddress(
                        switch (host) {
                            case "*" -> "0.0.0.0";
                            case "::*" -> "::";
                            default -> host;
                        },
                        0)
                .getAddress();
    }

    /** The interfaces do not tell: Linux has all of 127.0.0.0/8, and lists an IPv6 address before it can be used. */
    private static boolean canBind(InetAddress address) throws IOException {
        try (Socket probe = new Socket()) {
            probe.bind(new InetSocketAddress(address, 0));
            return true;
        } catch (SocketException e) {
            return false;
        }
    }

    private static boolean hasIpv6() throws IOException {
        try (ServerSocketChannel probe = ServerSocketChannel.open(StandardProtocolFamily.INET6)) {
            return true;
        } catch (UnsupportedOperationException e) {
            return false;
        }
    }
}
