package dev.ebb.commands.hyperloglog;

import dev.ebb.keyspace.types.StringValue;

/** Raises the registers of one stored sketch after another: a dense one in place, a sparse one in a working copy. */
final class SketchEditor {
    private final Sparse sparse = new Sparse();
    private final Union unpacked = new Union();
    private boolean raised;

    void begin(StringValue sketch) {
        raised = false;
        if (!Header.isDense(sketch.bytes())) {
            sparse.load(sketch.bytes());
        }
    }

    void raise(StringValue sketch, int index, int rank, long maxSparseBytes) {
        if (!Header.isDense(sketch.bytes())) {
            Sparse.Outcome outcome = sparse.raise(index, rank, maxSparseBytes);
            if (outcome != Sparse.Outcome.NEEDS_DENSE) {
                raised |= outcome == Sparse.Outcome.RAISED;
                return;
            }
            makeDense(sketch);
        }
        raised |= Dense.raise(sketch, index, rank);
    }

    private void makeDense(StringValue sketch) {
        sparse.mergeInto(unpacked.clear());
        sketch.set(unpacked.toDense(sparse.bytes()));
    }

    /** Stores what is still to be stored, and returns whether any register rose. */
    boolean finish(StringValue sketch) {
        if (raised && !Header.isDense(sketch.bytes())) {
            sketch.set(sparse.bytes());
        }
        return raised;
    }
}
