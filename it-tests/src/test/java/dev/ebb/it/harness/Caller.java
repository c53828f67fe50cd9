package dev.ebb.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import redis.clients.jedis.Connection;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.SafeEncoder;

/** A connection whose requests and replies are plain words, and which can leave a request waiting. */
public final class Caller {
    private final Connection connection;

    public Caller(Server server) {
        connection = server.connect().getConnection();
    }

    /** The reply as text. That of an error is its message. */
    public String call(String... words) {
        return send(words).reply();
    }

    /** Sends a request without waiting for its {@link #reply}. */
    public Caller send(String... words) {
        connection.sendCommand(() -> words[0].getBytes(UTF_8), Arrays.copyOfRange(words, 1, words.length));
        connection.getMany(0);
        return this;
    }

    public String reply() {
        try {
            return String.valueOf(SafeEncoder.encodeObject(connection.getOne()));
        } catch (JedisDataException e) {
            return String.valueOf(e.getMessage());
        }
    }
}
