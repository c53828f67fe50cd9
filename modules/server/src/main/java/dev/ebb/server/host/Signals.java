package dev.ebb.server.host;

import java.lang.reflect.Proxy;
import java.util.List;
import java.util.function.Consumer;

/**
 * The process's signals. It calls {@code sun.misc.Signal} by reflection, because javac's warning about that class
 * cannot be silenced.
 */
public final class Signals {
    private Signals() {}

    /**
     * Passes the name of each SIGTERM or SIGINT to the action, on another thread. Unlike a shutdown hook, the action
     * can keep the process running, as it must when the last save fails.
     */
    public static void onTermination(Consumer<String> action) {
        for (String name : List.of("TERM", "INT")) {
            handle(name, () -> action.accept("SIG" + name));
        }
    }

    /** By default the JVM exits at SIGHUP, with no save. A closing terminal or a log rotator may send one. */
    public static void ignoreHangUps() {
        handle("HUP", () -> {});
    }

    private static void handle(String name, Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            Object handler = Proxy.newProxyInstance(null, new Class<?>[] {handlerType}, (proxy, method, arguments) -> {
                action.run();
                return null;
            });
            signal.getMethod("handle", signal, handlerType)
                    .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("cannot handle SIG" + name, e);
        }
    }
}
