package dev.ebb.server.host;

import java.lang.reflect.Proxy;
import java.util.List;

/** The process's signals. The JDK exports {@code sun.misc.Signal}, but javac's warning on naming it cannot be silenced. */
public final class Signals {
    private Signals() {}

    /** Runs the action on another thread at each SIGTERM or SIGINT. Unlike a shutdown hook, it can decline to exit. */
    public static void onTermination(Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            Object handler = Proxy.newProxyInstance(null, new Class<?>[] {handlerType}, (proxy, method, arguments) -> {
                action.run();
                return null;
            });
            for (String name : List.of("TERM", "INT")) {
                signal.getMethod("handle", signal, handlerType)
                        .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("cannot handle signals", e);
        }
    }
}
