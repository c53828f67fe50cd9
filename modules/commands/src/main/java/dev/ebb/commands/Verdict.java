package dev.ebb.commands;

/** The answer of {@link Admission}: run the command, refuse it, or ask again after an event. */
public sealed interface Verdict {
    Verdict RUN = Run.NOW;

    /** The command may run. */
    enum Run implements Verdict {
        NOW
    }

    /** The command must not run, and this error is its reply. */
    record Refuse(String error, boolean isAboutRoute) implements Verdict {
        public Refuse(String error) {
            this(error, false);
        }

        /** A cluster client acts on such an error's code, so a refused EXEC gets it unchanged, and not as EXECABORT. */
        public static Refuse ofRoute(String error) {
            return new Refuse(error, true);
        }
    }

    /** The command must not run yet. Nothing has been replied, and it is to be admitted afresh after the event. */
    enum WaitUntil implements Verdict {
        /** The {@link Pauses} that hold it have been lifted. */
        PAUSE_ENDS,
        /** The running snapshot has written the big value that the command may change, or has drained its buffers. */
        SNAPSHOT_ADVANCES,
        /** What the {@link Router} goes by has changed: who leads, or which slots are moving. */
        ROUTES_CHANGE,

        /** The data has been loaded. */
        LOAD_ENDS
    }
}
