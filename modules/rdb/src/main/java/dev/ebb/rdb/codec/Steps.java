package dev.ebb.rdb.codec;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A walk through nested lists that can pause after any item. It is a stack of the lists that have been begun, so what is
 * pushed last is done first. {@link Stream#flatMap} cannot do this: its iterator holds a whole inner list on the heap.
 *
 * @param <O> the output to which the steps write
 */
public final class Steps<O> {
    private record Loop<O>(BooleanSupplier hasNext, Consumer<O> body) {}

    private final Deque<Loop<O>> loops = new ArrayDeque<>();

    /** @param hasNext is asked once before each run of the body */
    public void push(BooleanSupplier hasNext, Consumer<O> body) {
        loops.push(new Loop<>(hasNext, body));
    }

    public <T> void pushEach(Stream<T> items, BiConsumer<T, O> body) {
        Iterator<T> rest = items.iterator();
        push(rest::hasNext, output -> body.accept(rest.next(), output));
    }

    public void pushOnce(Consumer<O> body) {
        pushEach(Stream.of(body), Consumer::accept);
    }

    public boolean isEmpty() {
        return loops.isEmpty();
    }

    /** Deals with the next item of the innermost list, or ends that list. */
    public void takeOne(O output) {
        Loop<O> innermost = loops.element();
        if (innermost.hasNext.getAsBoolean()) {
            innermost.body.accept(output);
        } else {
            loops.pop();
        }
    }
}
