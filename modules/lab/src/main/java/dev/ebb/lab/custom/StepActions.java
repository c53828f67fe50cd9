package dev.ebb.lab.custom;

import dev.ebb.lab.schedule.ScheduleStep;
import java.io.IOException;
import java.util.List;

/** What the clients of a custom drill run on, and what each step of its schedule does there. */
interface StepActions {
    void startClients() throws IOException;

    /** The names of the processes that a step means, at this moment. */
    List<String> resolve(ScheduleStep step) throws IOException;

    void apply(ScheduleStep step, List<String> names) throws IOException;
}
