package dev.ebb.keyspace.effects;

import dev.ebb.base.bytes.Slice;

/** Takes the stream's bytes in order, in pieces that may end anywhere. A piece is good only during the call. */
public interface EffectSink {
    void accept(Slice piece);
}
