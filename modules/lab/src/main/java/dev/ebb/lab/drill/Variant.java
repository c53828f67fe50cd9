package dev.ebb.lab.drill;

import dev.ebb.lab.history.Check;
import dev.ebb.lab.rig.Rig;
import java.io.IOException;

/**
 * One run of a drill, on a rig of its own.
 *
 * @param description what is done, in a line
 */
public record Variant(String name, String description, Role role, boolean needsEbb, Script script, Check check) {
    public enum Role {
        /** It must show a violation. */
        HAZARD,
        /** It must show none. */
        REMEDY,
        /** It is there for its figures, and must show no violation either. */
        MEASUREMENT
    }

    /** Drives the rig, which records what happens. */
    public interface Script {
        void run(Rig rig) throws IOException;
    }

    public static Variant hazard(String name, String description, Script script, Check check) {
        return new Variant(name, description, Role.HAZARD, false, script, check);
    }

    public static Variant remedy(String name, String description, Script script, Check check) {
        return new Variant(name, description, Role.REMEDY, false, script, check);
    }

    public static Variant measurement(String name, String description, Script script, Check check) {
        return new Variant(name, description, Role.MEASUREMENT, false, script, check);
    }

    public Variant onEbbOnly() {
        return new Variant(name, description, role, true, script, check);
    }
}
