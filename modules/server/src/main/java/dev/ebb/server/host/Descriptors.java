package dev.ebb.server.host;

/** The process's file descriptors, of which every socket and every open file takes one. */
public interface Descriptors {
    Descriptors SYSTEM = new ProcessDescriptors();

    /** How many the process may have. It can be changed from outside, as by {@code prlimit}. */
    long limit();

    long inUse();
}
