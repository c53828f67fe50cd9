package dev.ebb.commands.hyperloglog;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.CommandException;

/**
 * Gives sketches with the same registers the same bytes, for comparing them. Two copies of one sketch can be stored
 * differently: one may be sparse and the other dense, and PFCOUNT notes its estimate in the header.
 */
public final class Sketches {
    private final Slice blankHeader = Sparse.empty();
    private final Sparse sparse = new Sparse();
    private final Union union = new Union();

    /** Returns any other string, and a corrupt sketch, as it is. The result is good until the next call. */
    public Slice normalize(Slice string) {
        if (!Header.isValid(string)) {
            return string;
        }
        union.clear();
        try {
            if (Header.isDense(string)) {
                union.addDense(string);
            } else {
                sparse.load(string).mergeInto(union);
            }
        } catch (CommandException e) {
            return string;
        }
        return union.toDense(blankHeader);
    }
}
