package dev.ebb.lab.history;

/** Measures the longest restart, from starting the process until it has loaded its data. */
public final class TimeToServe implements Check {
    public static final String RESTART = "restart";

    @Override
    public Findings judge(History history) {
        Findings findings = new Findings();
        history.of(Event.Kind.REPAIR, RESTART).stream()
                .mapToLong(Event::durationUs)
                .max()
                .ifPresent(us -> findings.figure("time_to_serve_ms", us / 1000));
        return findings;
    }
}
