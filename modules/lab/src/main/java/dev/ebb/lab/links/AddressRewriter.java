package dev.ebb.lab.links;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Replaces the servers' ports in the replies to a client with the ports of that client's own proxy. Without this, a
 * client that follows a Sentinel or a MOVED would connect to a server directly, and no fault could reach that link.
 *
 * <p>It parses no RESP. A port is replaced by one with as many digits, so every length in the stream stays right. A
 * stored value would be changed only if it held a server's real address, which no client ever learns.
 */
final class AddressRewriter extends ChannelInboundHandlerAdapter {
    /** What stands before a port in MOVED, CLUSTER NODES, SLOTS and SHARDS, ROLE, INFO, and Sentinel's messages. */
    private static final Pattern PORT = Pattern.compile("(?:" + Pattern.quote(LinkProxy.HOST) + "(?:[: ]|,port=)"
            + "|(?:" + Pattern.quote(LinkProxy.HOST) + "|\n(?:master-)?port)\r\n(?::|\\$\\d\r\n)"
            + "|\nmaster_port:)(\\d{1,5})(?=\\D)");

    /** More than the longest match. */
    private static final int CONTEXT_CHARS = 32;

    private static final int PORT_DIGITS = 5;

    private final Map<Integer, Integer> ports;

    /** The end of what has been passed on, in which the text before a port may begin. */
    private String context = "";

    /** Digits at the end of a read, which may be the start of a port. No reply ends in a digit, so more will come. */
    private String withheld = "";

    AddressRewriter(Map<Integer, Integer> ports) {
        this.ports = ports;
    }

    @Override
    public void channelRead(ChannelHandlerContext channel, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        String arrived = bytes.toString(ISO_8859_1);
        bytes.release();
        channel.fireChannelRead(Unpooled.wrappedBuffer(rewrite(arrived).getBytes(ISO_8859_1)));
    }

    /** Takes the next part of the stream, a character for each byte, and returns what can be passed on. */
    String rewrite(String arrived) {
        String seen = context + withheld + arrived;
        var text = new StringBuilder(seen);
        for (Matcher found = PORT.matcher(seen); found.find(); ) {
            Integer own = ports.get(Integer.valueOf(found.group(1)));
            if (own != null && own.toString().length() == found.group(1).length()) {
                text.replace(found.start(1), found.end(1), own.toString());
            }
        }
        int end = seen.length();
        while (end > Math.max(context.length(), seen.length() - PORT_DIGITS)
                && Character.isDigit(seen.charAt(end - 1))) {
            end--;
        }
        String passed = text.substring(context.length(), end);
        withheld = seen.substring(end);
        context = seen.substring(Math.max(0, end - CONTEXT_CHARS), end);
        return passed;
    }
}
