package dev.ebb.cli;

import dev.ebb.server.ServerMain;
import java.util.List;

/** The entry point of the runnable jar. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        // The server reads redis-server's arguments itself, and starts sooner and smaller without picocli.
        boolean isServer = arguments.length > 0 && arguments[0].equals("server");
        System.exit(
                isServer ? ServerMain.run(List.of(arguments).subList(1, arguments.length)) : EbbCommand.run(arguments));
    }
}
