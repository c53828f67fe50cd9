package dev.ebb.lab.schedule;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * One line of a schedule.
 *
 * @param time since the start of the run
 * @param delay what {@link Verb#DELAY} sets, and zero for the other verbs
 * @param targets full names, such as {@code node-2} and {@code client-1}, and {@link RoleWord}s
 */
public record ScheduleStep(Duration time, Verb verb, Duration delay, List<String> targets) {
    private static final String CLIENT_PREFIX = "client-";

    /** Clients count from 1. */
    public static String clientName(int number) {
        return CLIENT_PREFIX + number;
    }

    public static int clientNumber(String name) {
        return Integer.parseInt(name.substring(CLIENT_PREFIX.length()));
    }

    public static boolean isClient(String target) {
        return target.startsWith(CLIENT_PREFIX);
    }

    /** Whether it only kills, pauses, resumes or restarts clients, and so needs no power over servers or links. */
    public boolean actsOnlyOnClients() {
        return List.of(Verb.KILL, Verb.PAUSE, Verb.RESUME, Verb.RESTART).contains(verb)
                && targets.stream().allMatch(ScheduleStep::isClient);
    }

    /** Whether it only undoes a fault. A run that lacks such a step has still seen all of its faults. */
    public boolean isRepair() {
        return verb == Verb.HEAL
                || verb == Verb.RESUME
                || verb == Verb.RESTART
                || (verb == Verb.DELAY && delay.isZero());
    }

    /** The line without its time. */
    public String action() {
        List<String> words = new ArrayList<>(List.of(verb.word()));
        if (verb == Verb.DELAY) {
            words.add(Long.toString(delay.toMillis()));
        }
        words.addAll(targets);
        return String.join(" ", words);
    }

    @Override
    public String toString() {
        return TimeSpans.format(time) + " " + action();
    }
}
