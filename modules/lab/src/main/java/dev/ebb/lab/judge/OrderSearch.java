package dev.ebb.lab.judge;

import dev.ebb.lab.history.Event;
import dev.ebb.lab.judge.OpenWrites.Write;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Searches for a linearization of one key whose values may repeat, be deleted or expire.
 *
 * <p>It walks through time once, and keeps every {@link PartialOrder} that can still work. As in Lowe's just-in-time
 * linearization ("Testing for linearizability", 2017), an operation is placed only when it has to be: a write when it
 * ends, when a read of its value ends, or when its deadline comes. It then takes effect either at that moment, or just
 * before the last write that was placed, which hides it again. A read is satisfied as soon as it meets its value.
 * Orders that reach the same state are merged, so wherever nothing is under way only one is left for each value.
 *
 * <p>A read that ends unsatisfied in every order is a violation. The search goes on as if it had not been made.
 *
 * <p>The problem is NP-complete, so both the number of orders and the work are bounded. Dropping orders cannot make a
 * bad history pass, but a read that fails afterwards proves nothing, and ends the search undecided.
 */
final class OrderSearch {
    private final List<Operation> operations = new ArrayList<>();
    private final OpenWrites openWrites = new OpenWrites();
    private final int mostOrders;
    private List<PartialOrder> orders = List.of(PartialOrder.START);
    private boolean hasDroppedOrders;
    private long work;

    /**
     * @param badReads proven violations, even if the search is undecided about the rest
     * @param stuckAt the operation at which the search gave up, or null if it came to the end
     */
    record Result(List<Operation> badReads, @Nullable Operation stuckAt, long work) {
        boolean isDecided() {
            return stuckAt == null;
        }
    }

    /** Steps that have the same time are taken in this order, which makes them all concurrent. */
    private enum Phase {
        BEGIN,
        EXPIRE,
        END
    }

    private record Step(long atUs, Phase phase, int id) {}

    private OrderSearch(KeyHistory history, int mostOrders) {
        this.mostOrders = mostOrders;
        operations.addAll(history.writes());
        operations.addAll(history.reads());
    }

    static Result run(KeyHistory history, int mostOrders, long mostWork) {
        return new OrderSearch(history, mostOrders).run(mostWork);
    }

    private Result run(long mostWork) {
        List<Operation> badReads = new ArrayList<>();
        for (Step step : steps()) {
            Operation operation = operations.get(step.id);
            boolean isRead = operation.kind() == Event.Kind.READ;
            List<PartialOrder> next = switch (step.phase) {
                case BEGIN -> isRead ? beginRead(step.id) : beginWrite(step.id);
                case EXPIRE -> expire(step);
                case END -> isRead ? endRead(step) : endWrite(step);
            };
            if (workDone() > mostWork || (next.isEmpty() && hasDroppedOrders)) {
                return new Result(badReads, operation, workDone());
            }
            if (next.isEmpty()) {
                badReads.add(operation);
                for (PartialOrder order : orders) {
                    next.add(order.withWaiting(order.waitingReads().without(id -> id == step.id)));
                }
            }
            orders = step.phase == Phase.BEGIN ? next : closeSpentWrites(merge(next));
        }
        return new Result(badReads, null, workDone());
    }

    private long workDone() {
        return work + openWrites.visits();
    }

    private List<Step> steps() {
        List<Step> steps = new ArrayList<>();
        for (int id = 0; id < operations.size(); id++) {
            Operation operation = operations.get(id);
            steps.add(new Step(operation.startUs(), Phase.BEGIN, id));
            if (operation.isOk()) {
                steps.add(new Step(operation.endUs(), Phase.END, id));
            }
            if (operation.deadlineUs() != Operation.NEVER && operation.deadlineUs() >= operation.startUs()) {
                steps.add(new Step(operation.deadlineUs(), Phase.EXPIRE, id));
            }
        }
        steps.sort(Comparator.comparingLong(Step::atUs).thenComparing(Step::phase));
        return steps;
    }

    private List<PartialOrder> beginWrite(int id) {
        Operation operation = operations.get(id);
        Write write = new Write(
                id, operation.value(), operation.deadlineUs(), operation.startUs(), operation.latestEffectUs());
        openWrites.add(write.deadlineUs() < write.sinceUs() ? write.expired() : write);
        return orders;
    }

    private List<PartialOrder> beginRead(int id) {
        List<PartialOrder> next = new ArrayList<>();
        for (PartialOrder order : orders) {
            work += order.waitingReads().size() / 8;
            boolean isMet = order.value().equals(operations.get(id).value());
            next.add(isMet ? order : order.withWaiting(order.waitingReads().with(id)));
        }
        return next;
    }

    /** The result is empty if no order can give the read its value. */
    private List<PartialOrder> endRead(Step step) {
        Operation read = operations.get(step.id);
        List<PartialOrder> next = new ArrayList<>();
        for (PartialOrder order : orders) {
            if (!order.waitingReads().contains(step.id)) {
                next.add(order);
                continue;
            }
            for (Write write : openWrites.sourcesOf(read.value(), step.atUs, order.usedWrites())) {
                next.add(placeNow(use(order, write), write, step.atUs));
            }
            if (read.startUs() <= order.lastWriteUs()) {
                for (Write write : openWrites.sourcesOf(read.value(), order.lastWriteUs(), order.usedWrites())) {
                    next.add(placeHidden(use(order, write), write));
                }
            }
        }
        return next;
    }

    private List<PartialOrder> endWrite(Step step) {
        Write write = openWrites.remove(step.id);
        if (write == null) {
            return orders;
        }
        List<PartialOrder> next = new ArrayList<>();
        for (PartialOrder order : orders) {
            if (order.usedWrites().contains(step.id)) {
                next.add(order.withUsed(order.usedWrites().without(id -> id == step.id)));
                continue;
            }
            next.add(placeNow(order, write, step.atUs));
            if (operations.get(step.id).startUs() <= order.lastWriteUs()) {
                next.add(placeHidden(order, write));
            }
        }
        return next;
    }

    /** This is the last moment at which the write can give its value to a read. */
    private List<PartialOrder> expire(Step step) {
        List<PartialOrder> next = new ArrayList<>(orders);
        Write write = openWrites.remove(step.id);
        if (write != null) {
            openWrites.add(write.expired());
            for (PartialOrder order : orders) {
                IdSet waiting = order.waitingReads();
                if (!order.usedWrites().contains(step.id)
                        && unmet(waiting, write.value(), step.atUs).size() < waiting.size()) {
                    next.add(placeNow(use(order, write), write, step.atUs));
                    if (write.sinceUs() <= order.lastWriteUs()) {
                        next.add(placeHidden(use(order, write), write));
                    }
                }
            }
        }
        next.replaceAll(order -> order.deadlineUs() > step.atUs
                ? order
                : new PartialOrder(
                        Operation.MISSING,
                        Operation.NEVER,
                        order.lastWriteUs(),
                        order.usedWrites(),
                        unmet(order.waitingReads(), Operation.MISSING, step.atUs)));
        return next;
    }

    private static PartialOrder use(PartialOrder order, Write write) {
        return order.withUsed(order.usedWrites().with(write.id()));
    }

    private PartialOrder placeNow(PartialOrder order, Write write, long nowUs) {
        return new PartialOrder(
                write.value(),
                write.deadlineUs(),
                nowUs,
                order.usedWrites(),
                unmet(order.waitingReads(), write.value(), nowUs));
    }

    /** Puts the write just before the last one, so that only reads which were under way then can have seen it. */
    private PartialOrder placeHidden(PartialOrder order, Write write) {
        return write.sinceUs() > order.lastWriteUs()
                ? order
                : order.withWaiting(unmet(order.waitingReads(), write.value(), order.lastWriteUs()));
    }

    /** The reads that still wait, once the key has had a value at some moment. */
    private IdSet unmet(IdSet reads, String value, long atUs) {
        return reads.without(id -> operations.get(id).startUs() <= atUs
                && operations.get(id).value().equals(value));
    }

    /** Keeps the orders that no other subsumes, or the most promising of them if they are too many. */
    private List<PartialOrder> merge(List<PartialOrder> candidates) {
        List<PartialOrder> sorted = new ArrayList<>(candidates);
        // An order can only be subsumed by one that comes before it here.
        sorted.sort((one, other) -> one.burden() != other.burden()
                ? Integer.compare(one.burden(), other.burden())
                : Long.compare(other.lastWriteUs(), one.lastWriteUs()));
        List<PartialOrder> kept = new ArrayList<>();
        for (PartialOrder candidate : sorted) {
            work += (1L + kept.size()) * (1 + candidate.burden() / 8);
            if (isSubsumed(candidate, kept)) {
                continue;
            }
            if (kept.size() == mostOrders) {
                hasDroppedOrders = true;
                break;
            }
            kept.add(candidate);
        }
        return kept;
    }

    private static boolean isSubsumed(PartialOrder candidate, List<PartialOrder> others) {
        for (PartialOrder other : others) {
            if (other.subsumes(candidate)) {
                return true;
            }
        }
        return false;
    }

    /** A write with an unknown outcome never ends, so it is forgotten once every order has used it. */
    private List<PartialOrder> closeSpentWrites(List<PartialOrder> merged) {
        IdSet spent = merged.get(0).usedWrites();
        for (PartialOrder order : merged) {
            if (spent.size() == 0) {
                return merged;
            }
            spent = spent.without(id -> !order.usedWrites().contains(id));
        }
        IdSet closed = spent;
        closed.forEach(openWrites::remove);
        merged.replaceAll(order -> order.withUsed(order.usedWrites().without(closed::contains)));
        return merged;
    }
}
