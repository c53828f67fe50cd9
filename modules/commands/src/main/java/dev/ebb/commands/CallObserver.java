package dev.ebb.commands;

/** Sees each command after it has run, those inside transactions and scripts too. */
public interface CallObserver {
    void ran(Call call, long nanos);
}
