package dev.ebb.scripting.stdlib;

import dev.ebb.base.time.Clock;
import dev.ebb.scripting.vm.Builtins;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.ReadOnlyTable;
import java.util.concurrent.TimeUnit;
import org.luaj.vm2.LuaValue;

/** The {@code os} library, of which scripts get only {@code clock}. */
public final class OsFunctions {
    private OsFunctions() {}

    /**
     * Scripts use {@code os.clock} to time themselves, so it reads the monotonic clock, which moves while they run. Redis
     * counts CPU time instead, but a script never waits, so the difference between two readings means the same.
     */
    public static ReadOnlyTable table(Meter meter, Clock clock) {
        long startNanos = clock.nanos();
        return new Builtins(meter)
                .add("clock", args -> LuaValue.valueOf(TimeUnit.NANOSECONDS.toMicros(clock.nanos() - startNanos) / 1e6))
                .table();
    }
}
