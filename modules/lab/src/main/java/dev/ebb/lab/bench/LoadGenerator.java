package dev.ebb.lab.bench;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.client.Client;
import dev.ebb.client.Connector;
import dev.ebb.resp.Reply;
import dev.ebb.resp.RespWriter;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** Keeps a batch of requests in flight on each of many connections, from one thread, and checks every reply. */
final class LoadGenerator implements Closeable {
    private final List<Client> clients = new ArrayList<>();
    private final RespWriter requests = RespWriter.standalone();
    private final Connector server;
    private final Slice value;

    LoadGenerator(Connector server, int valueBytes) {
        this.server = server;
        byte[] bytes = new byte[valueBytes];
        new SplittableRandom(valueBytes).nextBytes(bytes);
        value = Slice.of(bytes);
    }

    void connect(int connections) throws IOException {
        while (clients.size() < connections) {
            clients.add(server.connect());
        }
    }

    /** Sends the workload for these keys until they end or the time is up, and returns how many replies it got. */
    long run(Workload workload, int pipeline, PrimitiveIterator.OfInt keys, BooleanSupplier isTimeUp)
            throws IOException {
        int[] inFlight = new int[clients.size()];
        long sent = 0;
        long answered = 0;
        do {
            boolean goesOn = sent == 0 || !isTimeUp.getAsBoolean();
            for (int i = 0; i < inFlight.length; i++) {
                check(clients.get(i), workload, inFlight[i]);
                answered += inFlight[i];
                inFlight[i] = goesOn ? send(clients.get(i), workload, pipeline, keys) : 0;
                sent += inFlight[i];
            }
        } while (answered < sent);
        return answered;
    }

    @Override
    public void close() throws IOException {
        for (Client client : clients) {
            client.close();
        }
    }

    private int send(Client client, Workload workload, int pipeline, PrimitiveIterator.OfInt keys) throws IOException {
        requests.clear();
        int count = 0;
        for (; count < pipeline && keys.hasNext(); count++) {
            workload.write(requests, keys.nextInt(), value);
        }
        client.sendEncoded(requests.bytes().toBytes());
        return count;
    }

    private void check(Client client, Workload workload, int replies) throws IOException {
        for (int i = 0; i < replies; i++) {
            Reply reply = client.read();
            if (!workload.accepts(reply, value)) {
                throw new IOException(server.address() + " has answered " + workload + " with "
                        + (reply instanceof Reply.Failure
                                ? Words.quote(Slice.of(reply.text()))
                                : "a wrong or missing value"));
            }
        }
    }
}
