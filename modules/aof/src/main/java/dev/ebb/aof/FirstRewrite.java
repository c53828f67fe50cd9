package dev.ebb.aof;

import dev.ebb.base.time.Budget;
import dev.ebb.rdb.Load;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Keeps the server loading until its first AOF is in place, so that no write is acknowledged without one. */
final class FirstRewrite implements Load {
    private boolean finished;
    private @Nullable IOException failure;

    void finish(@Nullable IOException problem) {
        finished = true;
        failure = problem;
    }

    @Override
    public boolean advance(Budget budget) throws IOException {
        if (failure != null) {
            throw new IOException("cannot create the AOF: " + failure, failure);
        }
        return finished;
    }

    @Override
    public long loadedBytes() {
        return 0;
    }

    @Override
    public long totalBytes() {
        return 0;
    }

    @Override
    public void close() {
        // The rewrite owns the files.
    }
}
