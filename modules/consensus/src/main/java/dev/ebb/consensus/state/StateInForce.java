package dev.ebb.consensus.state;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.commands.acl.RuleException;
import dev.ebb.consensus.log.GroupState;
import dev.ebb.consensus.log.StateChange.Kind;
import dev.ebb.scripting.eval.ScriptCache;
import dev.ebb.scripting.run.Sha1;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The users, scripts and settings that clients meet. They follow the {@link GroupState} only when told to, and so stay as
 * they are while a member replays its log from an old checkpoint.
 */
final class StateInForce {
    private static final Logger LOG = LoggerFactory.getLogger(StateInForce.class);

    private final GroupState state;
    private final SharedUsers users;
    private final SharedSettings settings;
    private final ScriptCache scripts;
    private final EditionFile file;

    private Edition current;

    /** A leader's {@link #current} edition runs ahead of this one. */
    private Edition committed;

    private long revision = -1;
    private long scriptFlushes;

    StateInForce(GroupState state, SharedUsers users, SharedSettings settings, ScriptCache scripts, EditionFile file) {
        this.state = state;
        this.users = users;
        this.settings = settings;
        this.scripts = scripts;
        this.file = file;
        current = Edition.of(state);
        committed = current;
        // A script is compiled when it is first run, so the log's scripts cost a follower little.
        scripts.fallBackOn(this::sourceOf);
    }

    /** Goes on with what was in force when this node stopped. */
    void resume() {
        file.read().ifPresent(last -> {
            try {
                put(last);
                committed = last;
            } catch (RuleException e) {
                LOG.warn("This node cannot go on with the users that it had: {}", e.getMessage());
            }
        });
    }

    boolean isShared() {
        return users.areInForce();
    }

    /** A user, with the rules that it has here and now. */
    Proposal.Author author(String name) {
        List<Slice> rules = current.users().getOrDefault(name, List.of());
        String text = rules.stream().map(Words::quoteIfNeeded).collect(Collectors.joining(" "));
        return new Proposal.Author(name, Sha1.hex(Slice.of(text)));
    }

    /**
     * Puts the group's state in force as it is now.
     *
     * @throws RuleException if a user has a rule that this release does not know
     */
    Edition update() {
        if (revision != state.revision()) {
            put(Edition.of(state));
            revision = state.revision();
        }
        if (scriptFlushes != state.scriptFlushes()) {
            scriptFlushes = state.scriptFlushes();
            if (state.isSeeded()) {
                scripts.clear();
            }
        }
        return current;
    }

    @SuppressWarnings("ReferenceEquality") // It runs in every turn, and an edition is made only for a change.
    void noteCommitted(Edition edition) {
        if (edition != committed) {
            committed = edition;
            file.write(edition);
        }
    }

    /**
     * Goes back to the last committed users and settings, because this node has stopped leading. A dropped change that
     * turns out to have committed returns when the node catches up.
     */
    void dropUncommitted() {
        put(committed);
        revision = -1;
    }

    private void put(Edition edition) {
        users.putInForce(edition.users());
        settings.putInForce(edition.settings());
        current = edition;
    }

    private @Nullable Slice sourceOf(String sha) {
        List<Slice> record = state.all(Kind.SCRIPT).get(sha);
        return record == null ? null : record.get(0);
    }
}
