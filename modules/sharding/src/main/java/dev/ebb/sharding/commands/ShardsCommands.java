package dev.ebb.sharding.commands;

import static dev.ebb.commands.declaration.Flag.ADMIN;
import static dev.ebb.commands.declaration.Flag.DANGEROUS;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.NO_MULTI;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;
import static java.util.Objects.requireNonNull;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Suspension;
import dev.ebb.consensus.raft.Failures;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.control.Leadership;
import dev.ebb.sharding.control.MapChanges;
import dev.ebb.sharding.links.RefusedCall;
import dev.ebb.sharding.map.Job;
import dev.ebb.sharding.map.Shard;
import dev.ebb.sharding.state.ShardRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What {@code ebb shards} sends. Each replies once its change of the map has committed. */
public final class ShardsCommands {
    private final ShardContext context;
    private final Supplier<@Nullable Leadership> leadership;

    public ShardsCommands(ShardContext context, Supplier<@Nullable Leadership> leadership) {
        this.context = context;
        this.leadership = leadership;
    }

    public List<Command.Declaration> all() {
        return List.of(
                changing("SHARDS|CREATE", this::create)
                        .summary("Makes this group shard 0 of a new cluster, with all slots."),
                changing("SHARDS|ADD host:port:raftport", this::add)
                        .summary("Adds the empty group that this node leads as a shard, and returns its number."),
                changing("SHARDS|MOVE slots shard [slots shard ...]", this::move)
                        .summary("Starts a job that moves slots to shards, and returns its number."),
                changing("SHARDS|REMOVE shard [slots shard [slots shard ...]]", this::remove)
                        .summary(
                                "Starts a job that moves a shard's slots away and removes it, and returns its number."),
                changing("SHARDS|CANCEL", call -> mapChanges().cancel())
                        .summary("Stops the running job, and returns its number."),
                changing("SHARDS|ADOPT", call -> leading().restoration().adoptMissingSlots())
                        .summary(
                                "Has a restored shard serve, empty, the slots that its backup lacked, and counts them."),
                Command.of("SHARDS|STATUS")
                        .summary("Describes the shards, the running move and the latest job.")
                        .flags(NOSCRIPT, LOADING, STALE, DANGEROUS, UNGATED)
                        .handler(call -> new StatusReply(context, obstacle()).writeTo(call.reply())));
    }

    private CompletableFuture<Long> create(Call call) {
        Leadership leading = leading();
        try {
            leading.enrolment().found();
        } catch (RefusedCall e) {
            throw Errors.of("this group cannot found a cluster: " + e.getMessage());
        }
        return leading.tenure().afterCommit(0L);
    }

    private CompletableFuture<Long> add(Call call) {
        return mapChanges().add(parse(PeerAddress::parse, call.text(2)));
    }

    private CompletableFuture<Long> move(Call call) {
        return mapChanges().move(transfersFrom(call, 2));
    }

    private CompletableFuture<Long> remove(Call call) {
        return mapChanges().remove(mapChanges().numbered(call.integer(2)), transfersFrom(call, 3));
    }

    private List<Job.Transfer> transfersFrom(Call call, int first) {
        List<Job.Transfer> transfers = new ArrayList<>();
        for (int i = first; i < call.size(); i += 2) {
            Shard target = mapChanges().numbered(call.integer(i + 1));
            transfers.add(new Job.Transfer(parse(SlotSet::parse, call.text(i)), target.id()));
        }
        return transfers;
    }

    private Leadership leading() {
        context.group().checkLeading();
        Leadership leading = requireNonNull(leadership.get());
        if (context.state().isRestored()) {
            throw Errors.of("this shard was restored from a backup, and serves nothing yet, as "
                    + leading.restoration().obstacle());
        }
        return leading;
    }

    private MapChanges mapChanges() {
        ShardRecord record = context.state().settled();
        if (record == null) {
            throw Errors.of("this group is in no cluster. `ebb shards create` makes one");
        }
        if (!record.keepsMap()) {
            throw Errors.of("only the leader of shard 0 takes this command, and that is "
                    + context.directory().shards().get(0).leader().name());
        }
        return leading().mapChanges();
    }

    private String obstacle() {
        Leadership leading = leadership.get();
        return leading == null ? "" : leading.coordinator().obstacle();
    }

    private static Command.Declaration changing(String usage, Function<Call, CompletableFuture<Long>> change) {
        return Command.of(usage).flags(ADMIN, NOSCRIPT, NO_MULTI, UNGATED).handler(call -> {
            call.noEffect();
            try {
                replyLater(call, change.apply(call));
            } catch (RefusedCall e) {
                throw Errors.of(String.valueOf(e.getMessage()));
            }
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes both outcomes.
    private static void replyLater(Call call, CompletableFuture<Long> outcome) {
        Suspension waiting = call.suspend();
        outcome.whenComplete((number, failure) -> waiting.resume(reply -> {
            if (failure == null) {
                reply.integer(number);
            } else {
                reply.error("ERR " + Failures.reason(failure));
            }
        }));
    }

    private static <T> T parse(Function<String, T> parser, String text) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw Errors.of(String.valueOf(e.getMessage()));
        }
    }
}
