package dev.ebb.sharding.messages;

import dev.ebb.base.stats.Counter;
import dev.ebb.server.clients.ReplyGate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Holds published messages at the reply gate. A message may tell of a write, so it leaves this node only when all that
 * came before it has committed, whatever {@code consensus-acknowledge} says. If the lead is lost first, it is dropped.
 */
final class GatedMessages {
    private static final long NO_TICKET = -1;

    /** The messages of one turn, and the rule under which they were published. */
    private static final class Turn {
        final List<Publication> messages = new ArrayList<>();
        final ReplyGate.Rule rule;
        long ticket = NO_TICKET;
        long bytes;

        Turn(ReplyGate.Rule rule) {
            this.rule = rule;
        }
    }

    private final Deque<Turn> turns = new ArrayDeque<>();
    private final ReplyGate gate;
    private final long capacityBytes;
    private final Counter dropped;
    private long heldBytes;

    GatedMessages(ReplyGate gate, long capacityBytes, Counter dropped) {
        this.gate = gate;
        this.capacityBytes = capacityBytes;
        this.dropped = dropped;
    }

    void add(Publication publication) {
        if (heldBytes > 0 && heldBytes + publication.weightBytes() > capacityBytes) {
            dropped.increment();
            return;
        }
        Turn turn = turns.peekLast();
        if (turn == null || turn.ticket != NO_TICKET || !turn.rule.equals(gate.rule())) {
            turn = new Turn(gate.rule());
            turns.add(turn);
        }
        turn.messages.add(publication);
        turn.bytes += publication.weightBytes();
        heldBytes += publication.weightBytes();
    }

    /** Returns the messages that may leave now, oldest first. It comes when the replies of a turn take their tickets. */
    List<Publication> release() {
        if (turns.isEmpty()) {
            return List.of();
        }
        takeTicket(turns.getLast());
        List<Publication> released = new ArrayList<>();
        while (!turns.isEmpty()) {
            Turn oldest = turns.element();
            takeTicket(oldest);
            if (oldest.rule.safeTicket() >= oldest.ticket) {
                released.addAll(oldest.messages);
            } else if (oldest.rule.equals(gate.rule())) {
                break;
            } else {
                dropped.add(oldest.messages.size());
            }
            heldBytes -= turns.remove().bytes;
        }
        return released;
    }

    private static void takeTicket(Turn turn) {
        if (turn.ticket == NO_TICKET) {
            turn.ticket = turn.rule.ticket();
        }
    }
}
