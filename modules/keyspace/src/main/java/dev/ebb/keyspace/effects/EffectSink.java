package dev.ebb.keyspace.effects;

/** Takes the stream's bytes in order. They are good only during the call. */
public interface EffectSink {
    void accept(byte[] bytes, int from, int length);
}
