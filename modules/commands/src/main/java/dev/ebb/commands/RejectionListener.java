package dev.ebb.commands;

/** Hears of each known command that got an error in place of running. */
public interface RejectionListener {
    void rejected(Session session, Command command, String error);
}
