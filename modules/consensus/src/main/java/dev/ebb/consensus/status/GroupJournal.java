package dev.ebb.consensus.status;

import dev.ebb.consensus.members.Fitness;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.setup.PeerAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.slf4j.event.Level;

/** Logs, on the leader, which members join, leave, fall silent, become unfit and recover. Only one thread calls it. */
public final class GroupJournal {
    private static final String FIT = "fit";

    /** The members' states at the last review, and as they were last written. A member that has none counts as fit. */
    private final Map<String, String> seen = new HashMap<>();

    private final Map<String, String> written = new HashMap<>();
    private final PeerAddress self;
    private final Raft raft;
    private final GroupSurvey survey;
    private final BiConsumer<Level, String> log;

    /** Empty while this node does not lead. */
    private List<String> names = List.of();

    public GroupJournal(PeerAddress self, Raft raft, GroupSurvey survey, BiConsumer<Level, String> log) {
        this.self = self;
        this.raft = raft;
        this.survey = survey;
        this.log = log;
    }

    /** Writes what has changed since the last call. */
    public void review() {
        if (!raft.status().leads()) {
            names = List.of();
            seen.clear();
            written.clear();
            return;
        }
        GroupStatus status = survey.take(self.name());
        noteMembers(status.members().stream().map(MemberStatus::name).toList());
        status.followers().forEach(this::noteState);
    }

    private void noteMembers(List<String> now) {
        if (names.isEmpty()) {
            log.accept(Level.INFO, "The members are " + now);
        } else {
            names.stream().filter(name -> !now.contains(name)).forEach(name -> noteChange(name, "left", now));
            now.stream().filter(name -> !names.contains(name)).forEach(name -> noteChange(name, "joined", now));
        }
        names = now;
    }

    private void noteChange(String name, String verb, List<String> now) {
        log.accept(Level.INFO, name + " has " + verb + " the group. The members are " + now);
        seen.remove(name);
        written.remove(name);
    }

    /** A state counts once two reviews in a row have seen it, since a new leader has yet to hear from everyone. */
    private void noteState(MemberStatus member) {
        String state = member.state();
        if (!state.equals(seen.put(member.name(), state)) || state.equals(written.getOrDefault(member.name(), FIT))) {
            return;
        }
        written.put(member.name(), state);
        Fitness fitness = member.fitness();
        if (fitness == null) {
            log.accept(
                    Level.WARN,
                    member.name() + " has fallen silent: nothing has come from it for " + member.lastContactMs()
                            + " ms");
        } else if (fitness == Fitness.FIT) {
            log.accept(Level.INFO, member.name() + " is back: it answers, and is fit");
        } else {
            log.accept(
                    fitness == Fitness.LOADING || fitness == Fitness.STOPPING ? Level.INFO : Level.WARN,
                    member.name() + " answers, but " + fitness.predicate());
        }
    }
}
