package dev.ebb.lab.cluster;

import java.io.IOException;

/** The signals that Java has no call for. */
public enum Signal {
    STOP,
    CONT;

    /** The caller must know that the process is its own. */
    public void sendTo(ProcessHandle process) throws IOException {
        Process shell = new ProcessBuilder("sh", "-c", "kill -" + name() + " " + process.pid()).start();
        if (shell.onExit().join().exitValue() != 0) {
            throw new IOException("cannot send SIG" + name() + " to process " + process.pid());
        }
    }
}
