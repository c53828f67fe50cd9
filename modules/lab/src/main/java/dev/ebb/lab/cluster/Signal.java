package dev.ebb.lab.cluster;

import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;

/** Sends signals through the shell. Java has no call for STOP and CONT, nor for a process group. */
public enum Signal {
    STOP,
    CONT,
    TERM,
    KILL;

    /** The caller must know that the process is its own. */
    public void sendTo(ProcessHandle process) throws IOException {
        if (!send(List.of(process.pid()))) {
            throw new IOException("cannot send SIG" + name() + " to process " + process.pid());
        }
    }

    /**
     * Says whether every target got the signal. The caller must know that they are its own.
     *
     * @param targets as for kill(1): a negative number stands for a process group
     */
    public boolean send(List<Long> targets) throws IOException {
        String operands = targets.stream().map(String::valueOf).collect(Collectors.joining(" "));
        Process shell = new ProcessBuilder("sh", "-c", "kill -s " + name() + " -- " + operands).start();
        return shell.onExit().join().exitValue() == 0;
    }
}
