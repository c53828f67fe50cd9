package dev.ebb.server.simulation;

import dev.ebb.base.settings.Thresholds;
import java.util.SplittableRandom;

/** @param isFullScale whether every threshold keeps its usual value */
public record SeededThresholds(long salt, boolean isFullScale) implements Thresholds {
    /** The choice depends on the name alone, so declaring a new threshold leaves a seed's others as they were. */
    @Override
    public int choose(String name, int least, int usual) {
        SplittableRandom random = new SplittableRandom(salt + name.hashCode());
        // Many paths need one limit to be tiny while another is not, so the two cases are about as likely.
        return switch (isFullScale ? 0 : random.nextInt(10)) {
            case 0, 1, 2 -> usual;
            // Every order of magnitude is as likely as any other.
            case 3, 4 -> least - 1 + (int) Math.pow(usual - least + 1.0, random.nextDouble());
            case 5 -> (int) Math.min(usual, random.nextLong(least, 4L * least + 4));
            default -> least;
        };
    }
}
