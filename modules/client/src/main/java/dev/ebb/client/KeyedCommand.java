package dev.ebb.client;

import dev.ebb.base.bytes.Slice;
import java.util.List;
import java.util.stream.Stream;

/** A command, and the key that decides which shard gets it. */
public record KeyedCommand(Slice key, List<Slice> words) {
    /** For the usual form, in which the key follows the command's name. */
    public static KeyedCommand of(String name, Slice key, Slice... arguments) {
        return new KeyedCommand(
                key,
                Stream.concat(Stream.of(Slice.of(name), key), Stream.of(arguments))
                        .toList());
    }
}
