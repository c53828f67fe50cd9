package dev.ebb.replication;

import dev.ebb.replication.history.StreamPosition;
import dev.ebb.replication.link.Dialer;
import dev.ebb.replication.primary.Replica;
import dev.ebb.replication.primary.ReplicaCapabilities;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;

/** A replica's connection, with the little that a server does at the primary's end. A test may play that end itself. */
final class Wire {
    final int port;
    final MemoryLink replicaEnd = new MemoryLink();
    final MemoryLink primaryEnd = new MemoryLink();
    /** How many more bytes will reach the replica. */
    int allowance = Integer.MAX_VALUE;

    private final Dialer.Listener listener;
    private final RequestReader requests = RequestReader.standalone();
    private ReplicaCapabilities capabilities = ReplicaCapabilities.from("node");
    private Replica replica;
    private boolean connected;
    private boolean losesAnswerToPsync;

    Wire(int port, Dialer.Listener listener) {
        this.port = port;
        this.listener = listener;
    }

    /** Moves what is in flight, and returns false once the connection has ended. */
    boolean carry(TestServer primary, int maxBytes) {
        if (replicaEnd.closed || (primaryEnd.closed && primaryEnd.inFlight.isEmpty())) {
            cut();
            return false;
        }
        if (!connected) {
            connected = true;
            listener.connected();
        }
        if (primary != null) {
            replicaEnd.deliver(requests.input(), maxBytes);
            for (Request request = new Request(); requests.next(request); requests.consume(request)) {
                serve(primary, request);
            }
        }
        int count = replicaEnd.reading ? primaryEnd.deliver(listener.input(), Math.min(maxBytes, allowance)) : 0;
        if (count > 0) {
            allowance -= count;
            listener.received(count);
        }
        return true;
    }

    void loseAnswerToPsync() {
        losesAnswerToPsync = true;
    }

    void cut() {
        primaryEnd.close();
        replicaEnd.close();
        listener.closed("cut");
        if (replica != null) {
            replica.drop("cut");
        }
    }

    private void serve(TestServer primary, Request request) {
        if (replica != null) {
            replica.hear(request);
        } else if (request.toString().equals("REPLCONF ebb-origin ?")) {
            primaryEnd.send("+ORIGIN " + primary.replication.origin() + "\r\n");
        } else if (!request.get(0).is("psync")) {
            for (int i = 1; i + 1 < request.size(); i += 2) {
                capabilities = capabilities.with(request.get(i), request.get(i + 1));
            }
            primaryEnd.send("+OK\r\n");
        } else {
            psync(primary, request);
        }
    }

    private void psync(TestServer primary, Request request) {
        StreamPosition wanted = StreamPosition.before(
                request.get(1).toString(), Long.parseLong(request.get(2).toString()));
        allowance = losesAnswerToPsync ? 0 : allowance;
        String refusal = request.size() > 3 ? primary.failover.takeOverFrom(wanted) : null;
        if (refusal != null) {
            primaryEnd.send("-ERR " + refusal + "\r\n");
        } else if (primary.replication.isCutOff() || primary.isLoading()) {
            primaryEnd.send("-NOMASTERLINK\r\n");
        } else {
            replica = primary.replication.replicas().psync(primaryEnd, capabilities, wanted);
        }
    }
}
