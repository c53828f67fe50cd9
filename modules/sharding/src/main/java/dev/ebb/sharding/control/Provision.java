package dev.ebb.sharding.control;

import dev.ebb.base.bytes.Slice;
import dev.ebb.consensus.log.StateChange;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.LineReader;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One call's worth of the functions and loaded scripts that shard 0 gives a group that is joining. The words list each
 * source's kind and length, and the payload has the sources end to end.
 *
 * @param isFirst has the group drop its own functions first
 * @param isLast has the group take the cluster's users afterwards
 */
record Provision(boolean isFirst, boolean isLast, List<Source> sources) implements Line.Part {
    /** The names go over the network, so they never change. */
    enum Kind {
        LIBRARY,
        SCRIPT
    }

    record Source(Kind kind, Slice code) implements Line.Part {
        @Override
        public void writeTo(Line line) {
            line.add(kind).add(code.length());
        }
    }

    /** All that this node has now, in one piece at least. A source that is larger than a piece goes alone. */
    static List<Provision> allOf(ShardContext context) {
        Stream<Source> libraries =
                context.keyspace().libraries().sources().stream().map(code -> new Source(Kind.LIBRARY, code));
        Stream<Source> scripts = context.member().state().all(StateChange.Kind.SCRIPT).values().stream()
                .map(words -> new Source(Kind.SCRIPT, words.get(0)));
        List<Provision> pieces = new ArrayList<>();
        List<Source> next = new ArrayList<>();
        long bytes = 0;
        for (Source source : Stream.concat(libraries, scripts).toList()) {
            if (!next.isEmpty()
                    && bytes + source.code.length() > context.limits().pieceBytes()) {
                pieces.add(new Provision(pieces.isEmpty(), false, next));
                next = new ArrayList<>();
                bytes = 0;
            }
            next.add(source);
            bytes += source.code.length();
        }
        pieces.add(new Provision(pieces.isEmpty(), true, next));
        return pieces;
    }

    static Provision read(LineReader line, Slice payload) {
        boolean isFirst = line.flag();
        boolean isLast = line.flag();
        List<Source> sources = new ArrayList<>();
        int at = 0;
        for (long left = line.number(); left > 0; left--) {
            Kind kind = line.constant(Kind.class);
            int length = Math.toIntExact(line.number());
            sources.add(new Source(kind, payload.part(at, length)));
            at += length;
        }
        return new Provision(isFirst, isLast, sources);
    }

    @Override
    public void writeTo(Line line) {
        line.add(isFirst).add(isLast).addAll(sources);
    }

    Slice payload() {
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        sources.forEach(source -> joined.writeBytes(source.code.toBytes()));
        return Slice.of(joined.toByteArray());
    }
}
