package dev.ebb.sharding.simulation;

import static dev.ebb.consensus.simulation.Referee.check;
import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static dev.ebb.server.simulation.Timeline.MS;
import static dev.ebb.sharding.simulation.SimulatedCluster.context;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.commands.generator.CollidingVocabulary;
import dev.ebb.consensus.setup.Acknowledge;
import dev.ebb.consensus.simulation.Caller;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.consensus.simulation.SimulatedGroup;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.Timeline;
import dev.ebb.server.simulation.Workload;
import dev.ebb.sharding.map.Move;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * The clients of one seed. They send a little all the time, and more to the moving slots at each step of a move. They
 * often ask a node that is not the owner, as a client with an old map does.
 */
final class ClusterLoad {
    /** Their slots are 3300, 7365 and 11298. */
    static final List<String> TAGS = List.of("{b}", "{c}", "{d}");

    private static final Pattern SORT_PATTERN = Pattern.compile("(hash|string):\\*.*");

    private final List<BiConsumer<TaggedKeys, GroupMachine>> deck = new ArrayList<>();
    private final SimulatedCluster cluster;
    private final CommittedRecords committed;
    private final Set<ClusterSighting> sightings;
    private final Timeline time;
    private final List<TaggedKeys> tagged;
    private final Acknowledge acknowledge;
    private boolean isRunning;

    ClusterLoad(
            SimulatedCluster cluster,
            CommittedRecords committed,
            Set<ClusterSighting> sightings,
            Acknowledge acknowledge) {
        this.cluster = cluster;
        this.committed = committed;
        this.sightings = sightings;
        this.acknowledge = acknowledge;
        time = cluster.time();
        tagged = TAGS.stream()
                .map(tag -> new TaggedKeys(cluster, tag, acknowledge, sightings))
                .toList();
    }

    /** Each seed has its own few kinds of clients, and starts with some of their keys. */
    void begin() {
        isRunning = true;
        deal(2, (keys, machine) -> send(keys, machine, keys.registers::read));
        deal(1, (keys, machine) -> send(keys, machine, keys.registers::write));
        deal(2, (keys, machine) -> send(keys, machine, keys.journal::append));
        deal(time.oneOf(0, 1, 3), this::setBriefKeys);
        deal(time.oneOf(0, 0, 3), (keys, machine) -> send(machine, List.of(keys.orders.next())));
        if (time.oneIn(3)) {
            // The next owner's clock is then often behind the tokens that this one has given.
            time.anyOf(cluster.machines()).advanceWallClock(time.oneOf(0, 60_000));
            deal(4, TaggedKeys::contendAt);
        }
        if (time.oneIn(4)) {
            GroupMachine first = cluster.leader(0);
            Workload workload =
                    new Workload(time, context(first).engine().table().allWithSubcommands(), first::wallMs, false);
            deal(8, (keys, machine) -> send(machine, underTags(workload.nextPipeline(), keys.tag)));
        }
        for (int i = time.oneOf(0, 6, 12); i > 0; i--) {
            time.anyOf(deck).accept(time.anyOf(tagged), cluster.leader(0));
        }
        repeat(time.oneOf(40, 150, 300, 300) * MS);
    }

    void reached(Step step, Move move) {
        List<TaggedKeys> moving = tagged.stream()
                .filter(keys -> move.slots().contains(keys.slot()))
                .toList();
        if (isRunning && !moving.isEmpty() && time.oneIn(2)) {
            // In the end the target is asked too, and until then mostly the source.
            boolean isLate = step.change().compareTo(Step.Change.READY) >= 0;
            SimulatedGroup group = committed.groupOf(time.oneIn(isLate ? 2 : 8) ? move.target() : move.source());
            time.after(time.upTo(5 * MS), () -> act(time.anyOf(moving), group));
        }
    }

    void noteFlush(SlotSet slots) {
        tagged.stream().filter(keys -> slots.contains(keys.slot())).forEach(TaggedKeys::noteFlush);
    }

    void stop() {
        isRunning = false;
        tagged.forEach(TaggedKeys::stop);
    }

    /** No request may be on its way. */
    void judge() {
        List<Caller> callers = tagged.stream()
                .map(keys ->
                        keys.finish(committed.ownerOf(keys.slot()).orElseThrow().awaitLeader()))
                .toList();
        cluster.await("the owners answer", () -> callers.stream().allMatch(caller -> caller.awaitedReplies() == 0));
    }

    private void deal(int copies, BiConsumer<TaggedKeys, GroupMachine> action) {
        deck.addAll(Collections.nCopies(copies, action));
    }

    private void repeat(long longestPauseNanos) {
        time.after(time.random().nextLong(longestPauseNanos), () -> {
            if (isRunning) {
                TaggedKeys keys = time.anyOf(tagged);
                SimulatedGroup any = time.anyOf(cluster.groups());
                act(keys, time.oneIn(4) ? any : committed.ownerOf(keys.slot()).orElse(any));
                repeat(longestPauseNanos);
            }
        });
    }

    private void act(TaggedKeys keys, SimulatedGroup group) {
        List<GroupMachine> leaders = group.leaders();
        GroupMachine machine = time.anyOf(leaders.isEmpty() || time.oneIn(10) ? group.machines() : leaders);
        for (int left = time.oneOf(1, 1, 3); left > 0 && isRunning && machine.isUp(); left--) {
            time.anyOf(deck).accept(keys, machine);
        }
    }

    /** Their deadlines fall into every step of a move. */
    private void setBriefKeys(TaggedKeys keys, GroupMachine machine) {
        String name = Integer.toString(time.below(8));
        String ttl = Long.toString(1 + time.below(time.oneOf(40, 150, 1000)));
        send(
                machine,
                List.of(
                        List.of("SET", keys.tag + "brief:" + name, "x".repeat((int) time.upTo(1000)), "PX", ttl),
                        List.of("HSETEX", keys.tag + "fields", "PX", ttl, "FIELDS", "1", name, "v")));
    }

    /** For one request. Whoever answers it without an error must have owned the slot at some time since it was sent. */
    private void send(TaggedKeys keys, GroupMachine machine, Consumer<Caller> request) {
        long sentNanos = time.nanos();
        SimulatedGroup group = cluster.groups().stream()
                .filter(each -> each.machines().contains(machine))
                .findAny()
                .orElseThrow();
        Caller caller = machine.connect();
        caller.onAnyReply((command, reply) -> {
            caller.hangUp();
            if (reply instanceof Reply.Failure) {
                noteRefusal(reply.text());
            } else if (acknowledge == Acknowledge.MAJORITY && !committed.hasOwnedSince(group, keys.slot(), sentNanos)) {
                time.after(0, () -> check(false, () -> "ownership: " + machine + " has served " + command));
            }
        });
        request.accept(caller);
    }

    private void noteRefusal(String error) {
        if (error.startsWith("MOVED")) {
            sightings.add(ClusterSighting.CLIENT_REDIRECTED);
        } else if (error.startsWith("CLUSTERDOWN")) {
            sightings.add(ClusterSighting.CLUSTER_DOWN);
        }
    }

    private void send(GroupMachine machine, List<List<String>> pipeline) {
        Caller caller = machine.connect();
        pipeline.forEach(command -> caller.post(command, reply -> {}));
        time.after(TIMEOUT, caller::hangUp);
    }

    /** Some pipelines mix tags, so that one script writes to slots that move and to slots that stay. */
    private List<List<String>> underTags(List<List<String>> pipeline, String tag) {
        boolean mixes = time.oneIn(8);
        return pipeline.stream()
                .map(command -> command.stream()
                        .map(word -> isKey(word) ? (mixes ? time.anyOf(TAGS) : tag) + word : word)
                        .toList())
                .toList();
    }

    private static boolean isKey(String word) {
        return word.indexOf(':') > 0
                && (CollidingVocabulary.isKey(word)
                        || SORT_PATTERN.matcher(word).matches());
    }
}
