package dev.ebb.lab.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ebb.lab.links.LinkProxy;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.Optional;

/**
 * Both ends of the proxy's control port. The port takes no input: a connection makes the proxy read the routes and faults from
 * the cluster's folder, and it answers with its pid once they are in force.
 */
final class ProxyProcess {
    private ProxyProcess() {}

    /** Runs the proxy in this process, until a signal ends it. */
    static void serve(ClusterFolder folder) throws IOException {
        Roster roster = folder.roster().read();
        var address = new InetSocketAddress(
                Loopback.HOST, roster.member(ClusterProcess.PROXY_NAME).port());
        try (var control = new ServerSocket();
                LinkProxy links =
                        LinkProxy.open(roster.routes(), folder.faults().read())) {
            control.bind(address);
            roster.routes()
                    .forEach(route -> System.out.println(
                            "Port " + route.port() + " leads to " + route.target() + " on port " + route.targetPort()));
            while (true) {
                Socket caller = control.accept();
                try (caller) {
                    links.extendTo(folder.roster().read().routes());
                    links.apply(folder.faults().read());
                    caller.getOutputStream().write(confirmation(ProcessHandle.current()));
                } catch (IOException | ClusterException e) {
                    System.out.println("A change of faults was not confirmed: " + e.getMessage());
                }
            }
        }
    }

    /** Has the proxy put the folder's faults in force, and says whether it did. */
    static boolean reload(ClusterProcess proxy) {
        Optional<byte[]> expected = proxy.handle().map(ProxyProcess::confirmation);
        if (expected.isEmpty()) {
            return false;
        }
        int timeoutMs = Math.toIntExact(ClusterProcess.REPLY_TIMEOUT.toMillis());
        try (var control = new Socket()) {
            control.setSoTimeout(timeoutMs);
            control.connect(new InetSocketAddress(Loopback.HOST, proxy.port()), timeoutMs);
            return Arrays.equals(control.getInputStream().readNBytes(expected.get().length), expected.get());
        } catch (IOException e) {
            return false;
        }
    }

    private static byte[] confirmation(ProcessHandle proxy) {
        return (proxy.pid() + "\n").getBytes(US_ASCII);
    }
}
