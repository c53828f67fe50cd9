package dev.ebb.resp;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.bytes.MemoryExhaustedException;
import java.util.Iterator;
import java.util.NoSuchElementException;

/** Copies of requests, kept in pooled chunks until they run. Its owner must {@link #clear()} it when done. */
public final class RequestQueue implements Iterable<Request> {
    private final ByteChain bytes;
    private final RespWriter writer;
    private int size;

    public RequestQueue(ByteChain bytes) {
        this.bytes = bytes;
        writer = new RespWriter(bytes);
    }

    /** @throws MemoryExhaustedException with the queue unchanged */
    public void add(Request request) {
        // Each request lies in one piece, so that reading it back needs no memory and cannot fail.
        bytes.reserveWhole(Math.toIntExact(request.maxEncodedBytes()));
        request.writeTo(writer);
        size++;
    }

    public int size() {
        return size;
    }

    public boolean isEmpty() {
        return size == 0;
    }

    /** The memory of its chunks. */
    public long heldBytes() {
        return bytes.heldBytes();
    }

    /** Ends the life of every request that was read from it. */
    public void clear() {
        bytes.clear();
        size = 0;
    }

    /** An iterator reuses one {@link Request}, so each is good only until the next is taken. */
    @Override
    public Iterator<Request> iterator() {
        RequestReader reader = new RequestReader(bytes);
        Request request = new Request();
        return new Iterator<>() {
            private int taken;

            @Override
            public boolean hasNext() {
                return taken < size;
            }

            @Override
            public Request next() {
                if (!reader.next(request)) {
                    throw new NoSuchElementException();
                }
                taken++;
                return request;
            }
        };
    }
}
