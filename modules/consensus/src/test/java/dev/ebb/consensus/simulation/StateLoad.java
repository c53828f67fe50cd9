package dev.ebb.consensus.simulation;

import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Changes users, scripts and settings through any member. A name is used once, so the end shows each change's fate. */
final class StateLoad {
    /** Whether each user must exist in the end. One whose last change has no known outcome is left out. */
    private final Map<String, Boolean> userExists = new TreeMap<>();

    private final List<String> loadedScripts = new ArrayList<>();
    private final SimulatedGroup group;
    private final Timeline time;
    private int names;

    /** A group that is not wholly upgraded acknowledges changes that stay on one node. */
    private final boolean mayBeLocal;

    StateLoad(SimulatedGroup group) {
        this.group = group;
        time = group.time();
        mayBeLocal = group.machines().stream().anyMatch(GroupMachine::isOlderRelease);
    }

    void change() {
        switch (time.below(5)) {
            case 0, 1 -> {
                String name = "user" + names++;
                send(List.of("ACL", "SETUSER", name, "on", ">secret"), reply -> {
                    if (Reply.ok().equals(reply) || didNotRun(reply)) {
                        userExists.put(name, !didNotRun(reply));
                    }
                });
            }
            case 2 -> deleteUser("user" + time.below(names + 1));
            case 3 ->
                send(List.of("SCRIPT", "LOAD", "return " + names++ + " --" + "x".repeat(time.below(300))), reply -> {
                    if (reply instanceof Reply.Bulk sha) {
                        loadedScripts.add(sha.text());
                    }
                });
            default ->
                send(
                        List.of("CONSENSUS", "CONFIG", "SET", "slowlog-max-len", Integer.toString(time.below(100))),
                        reply -> {});
        }
    }

    /** All members must stand at the same place, with no change on its way. */
    void check(GroupMachine leader) {
        if (mayBeLocal && leader.info("consensus_shared_state").equals("0")) {
            return;
        }
        for (String question : List.of("ACL LIST", "CONFIG GET slowlog-max-len")) {
            Reply leaders = leader.call(question);
            for (GroupMachine machine : group.allBut(leader)) {
                Reply answer = ask(machine, question);
                Referee.check(
                        answer.equals(leaders),
                        () -> "state: " + machine + " has " + answer + ", and its leader " + leaders);
            }
        }
        if (!mayBeLocal) {
            group.machines().forEach(this::checkFates);
        }
    }

    private void checkFates(GroupMachine machine) {
        List<Reply> users = ask(machine, "ACL USERS").items();
        userExists.forEach((name, exists) -> Referee.check(
                users.contains(Reply.bulk(name)) == exists,
                () -> "state: " + machine + (exists ? " has lost " : " should not have ") + name));
        if (!loadedScripts.isEmpty()) {
            Reply found = ask(machine, "SCRIPT EXISTS " + String.join(" ", loadedScripts));
            Referee.check(!found.items().contains(Reply.integer(0)), () -> "state: " + machine + " has lost a script");
        }
    }

    /** A member may come upon the storm's damage only now. It is then asked again once it has rejoined. */
    private Reply ask(GroupMachine machine, String question) {
        Reply answer = machine.call(question);
        if (answer instanceof Reply.Failure && answer.text().startsWith("LOADING")) {
            group.awaitWhole();
            return machine.call(question);
        }
        return answer;
    }

    private void deleteUser(String name) {
        if (userExists.remove(name, true)) {
            send(List.of("ACL", "DELUSER", name), reply -> {
                if (reply instanceof Reply.Int || didNotRun(reply)) {
                    userExists.put(name, didNotRun(reply));
                }
            });
        }
    }

    private void send(List<String> command, Consumer<@Nullable Reply> onReply) {
        GroupMachine machine = time.anyOf(group.machines());
        if (machine.isUp()) {
            Caller caller = machine.connect();
            caller.post(command, reply -> {
                onReply.accept(reply);
                caller.hangUp();
            });
        }
    }

    private static boolean didNotRun(@Nullable Reply reply) {
        return reply instanceof Reply.Failure failure && failure.text().contains("did not run");
    }
}
