package dev.ebb.keyspace;

import dev.ebb.base.bytes.Slice;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The function libraries, which are part of the data set: files and replicas get them. The scripting module stores them,
 * because it has to compile them, and this class lets the modules below it save and load them.
 */
public final class Libraries {
    /** Keeps libraries, each of which is its source code. */
    public interface Holder {
        List<Slice> sources();

        /** Adds a library from a file, in place of any of its name. */
        void load(Slice source) throws IOException;

        void clear();
    }

    private final Runnable onChange;
    private @Nullable Holder holder;

    Libraries(Runnable onChange) {
        this.onChange = onChange;
    }

    public void holdIn(Holder newHolder) {
        holder = newHolder;
    }

    public List<Slice> sources() {
        return holder == null ? List.of() : holder.sources();
    }

    public void load(Slice source) throws IOException {
        if (holder == null) {
            throw new IOException("it holds a function library, and this server runs no scripts");
        }
        holder.load(source);
    }

    /** Drops every library, when the whole data set is replaced. FLUSHALL does not call this. */
    public void clear() {
        if (holder != null) {
            holder.clear();
        }
    }

    /** Counts a command's change to them among the changes to the data. */
    public void noteChange() {
        onChange.run();
    }
}
