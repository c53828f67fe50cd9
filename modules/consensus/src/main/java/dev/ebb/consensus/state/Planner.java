package dev.ebb.consensus.state;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.Errors;
import dev.ebb.commands.acl.RuleException;
import dev.ebb.commands.acl.User;
import dev.ebb.commands.acl.Users;
import dev.ebb.consensus.log.GroupState;
import dev.ebb.consensus.log.StateChange;
import dev.ebb.consensus.log.StateChange.Kind;
import dev.ebb.scripting.eval.ScriptCache;
import dev.ebb.scripting.run.Sha1;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** On the leader, checks a proposal and works out the changes that it makes. It changes nothing itself. */
final class Planner {
    record Plan(List<StateChange> changes, Ruling ruling) {}

    private final GroupState state;
    private final Users users;
    private final ScriptCache scripts;
    private final SharedSettings settings;

    Planner(GroupState state, Users users, ScriptCache scripts, SharedSettings settings) {
        this.state = state;
        this.users = users;
        this.scripts = scripts;
        this.settings = settings;
    }

    /** The changes that make this node's own users and loaded scripts the group's. */
    List<StateChange> seed() {
        return Stream.concat(
                        users.all().stream().map(Planner::setting),
                        scripts.loadedSources().stream().map(Planner::loading))
                .toList();
    }

    /** @throws CommandException if it is refused */
    Plan plan(Proposal proposal) {
        List<Slice> words = proposal.words();
        try {
            return switch (proposal.type()) {
                case EDIT_USER -> ok(List.of(setting(users.edited(words.get(0), words.subList(1, words.size())))));
                case DELETE_USERS -> deleteUsers(words);
                case REPLACE_USERS -> ok(replaceUsers(words));
                case LOAD_SCRIPT -> loadScript(words.get(0));
                case FLUSH_SCRIPTS -> ok(List.of(StateChange.clear(Kind.SCRIPT)));
                case SHARE_SETTINGS -> ok(settings.planSharing(words, state.all(Kind.SETTING)));
                case UNSHARE_SETTINGS -> ok(settings.planUnsharing(words));
                case FENCE -> ok(List.of());
            };
        } catch (RuleException e) {
            throw Errors.of(e.reply());
        }
    }

    /**
     * The changes that give the group exactly these users, with their rules word for word.
     *
     * @throws RuleException if a rule is one that this release does not know
     */
    List<StateChange> copyUsers(Map<String, List<Slice>> given) {
        Map<String, List<Slice>> present = state.all(Kind.USER);
        List<StateChange> changes = new ArrayList<>();
        given.forEach((name, rules) -> {
            if (!rules.equals(present.get(name))) {
                users.define(
                        Stream.concat(Stream.of(Slice.of(name)), rules.stream()).toList());
                changes.add(StateChange.set(Kind.USER, name, rules));
            }
        });
        present.keySet().stream()
                .filter(name -> !given.containsKey(name))
                .forEach(name -> changes.add(StateChange.delete(Kind.USER, name)));
        return changes;
    }

    private Plan deleteUsers(List<Slice> words) {
        List<String> names = words.stream().map(Slice::toString).distinct().toList();
        Users.checkRemovable(names);
        List<StateChange> changes = names.stream()
                .filter(state.all(Kind.USER)::containsKey)
                .map(name -> StateChange.delete(Kind.USER, name))
                .toList();
        return new Plan(changes, Ruling.of(Ruling.Form.INTEGER, Integer.toString(changes.size())));
    }

    /** A file that leaves out the default user leaves it as it is. One node's {@code requirepass} may be out of date. */
    private List<StateChange> replaceUsers(List<Slice> lines) {
        List<User> given = lines.stream()
                .map(line -> users.define(
                        Stream.of(line.toString().split(" ")).map(Slice::of).toList()))
                .toList();
        Set<String> names = given.stream().map(User::name).collect(Collectors.toSet());
        return Stream.concat(
                        state.all(Kind.USER).keySet().stream()
                                .filter(name -> !names.contains(name) && !name.equals(User.DEFAULT))
                                .map(name -> StateChange.delete(Kind.USER, name)),
                        given.stream().map(Planner::setting))
                .toList();
    }

    /** The group keeps no more scripts than the leader's cache could hold, and forgets the oldest first. */
    private Plan loadScript(Slice source) {
        StateChange loading = loading(source);
        Map<String, List<Slice>> loaded = state.all(Kind.SCRIPT);
        List<StateChange> changes = new ArrayList<>();
        if (!loaded.containsKey(loading.name())) {
            long bytes = state.scriptBytes() + source.length();
            for (Map.Entry<String, List<Slice>> oldest : loaded.entrySet()) {
                if (scripts.couldHold(loaded.size() - changes.size() + 1L, bytes)) {
                    break;
                }
                changes.add(StateChange.delete(Kind.SCRIPT, oldest.getKey()));
                bytes -= oldest.getValue().get(0).length();
            }
            changes.add(loading);
        }
        return new Plan(changes, Ruling.of(Ruling.Form.BULK, loading.name()));
    }

    private static Plan ok(List<StateChange> changes) {
        return new Plan(changes, Ruling.OK);
    }

    private static StateChange setting(User user) {
        return StateChange.set(
                Kind.USER, user.name(), user.rules().stream().map(Slice::of).toList());
    }

    private static StateChange loading(Slice source) {
        return StateChange.set(Kind.SCRIPT, Sha1.hex(source), List.of(source));
    }
}
