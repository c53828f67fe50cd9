package dev.ebb.server.host;

import java.lang.reflect.Proxy;
import java.util.List;
import java.util.function.Consumer;

/** The process's signals. The JDK exports {@code sun.misc.Signal}, but javac's warning on naming it cannot be silenced. */
public final class Signals {
    private Signals() {}

    /** Tells the action of each SIGTERM or SIGINT by name, on another thread. Unlike a shutdown hook, it can decline to exit. */
    public static void onTermination(Consumer<String> action) {
        for (String name : List.of("TERM", "INT")) {
            handle(name, () -> action.accept("SIG" + name));
        }
    }

    /** The JVM would exit, with no save, when its terminal closes or a log rotator signals it. It ignores SIGPIPE already. */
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
