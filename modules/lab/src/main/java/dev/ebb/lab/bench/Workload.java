package dev.ebb.lab.bench;

import dev.ebb.base.bytes.Slice;
import dev.ebb.resp.Reply;
import dev.ebb.resp.RespWriter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A command that is sent for one key after another, and the reply that it must get. Keys are 16 bytes. */
public enum Workload {
    SET("bench:s:", "SET", true),
    GET("bench:s:", "GET", false),
    SET_EX("bench:t:", "SET", true, "EX", "3600"),
    INCR("bench:n:", "INCR", false);

    public static final int MAX_KEYS = 100_000_000;

    private final String prefix;
    private final Slice command;
    private final boolean sendsValue;
    private final List<Slice> options;

    Workload(String prefix, String command, boolean sendsValue, String... options) {
        this.prefix = prefix;
        this.command = Slice.of(command);
        this.sendsValue = sendsValue;
        this.options = Stream.of(options).map(Slice::of).toList();
    }

    /** The name on the command line and in the results. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The workload that writes the keys which this one needs. */
    Workload filler() {
        return this == GET ? SET : this;
    }

    /** The prefix, and the number in eight digits. */
    String key(int number) {
        return prefix + Integer.toString(MAX_KEYS + number).substring(1);
    }

    void write(RespWriter requests, int keyNumber, Slice value) {
        requests.array(2L + (sendsValue ? 1 : 0) + options.size());
        requests.bulk(command);
        requests.bulk(key(keyNumber));
        if (sendsValue) {
            requests.bulk(value);
        }
        options.forEach(requests::bulk);
    }

    boolean accepts(Reply reply, Slice value) {
        return switch (this) {
            case SET, SET_EX -> reply instanceof Reply.Status;
            case GET -> reply instanceof Reply.Bulk bulk && bulk.bytes().equals(value);
            case INCR -> reply instanceof Reply.Int;
        };
    }
}
