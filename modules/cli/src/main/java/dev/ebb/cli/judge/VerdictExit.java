package dev.ebb.cli.judge;

import dev.ebb.lab.cluster.ClusterException;
import dev.ebb.lab.history.Conclusion;
import dev.ebb.server.host.FileErrors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;

/**
 * Gives a command that judges a history its exit status. Status 1 means a violation and nothing else, so failures are
 * reported here and not by the handler that the other commands share: bad input has status 2, and a bug no verdict.
 */
public final class VerdictExit {
    public interface Judging {
        int run() throws IOException;
    }

    private VerdictExit() {}

    public static int statusOf(Judging judging) {
        try {
            return judging.run();
        } catch (FileSystemException e) {
            return refuse(e.getFile() + ": " + FileErrors.reason(e));
        } catch (IOException | UncheckedIOException | ClusterException e) {
            return refuse(String.valueOf(e.getMessage()));
        } catch (OutOfMemoryError e) {
            return refuse("the history does not fit in memory. Give Java a larger heap, or judge fewer lines at once.");
        } catch (ParameterException e) {
            throw e;
        } catch (RuntimeException bug) {
            bug.printStackTrace(System.err);
            return Conclusion.NO_VERDICT.exitStatus();
        }
    }

    private static int refuse(String why) {
        System.err.println("ebb: " + why);
        return ExitCode.USAGE;
    }
}
