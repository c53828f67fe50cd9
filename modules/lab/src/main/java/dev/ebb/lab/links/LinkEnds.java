package dev.ebb.lab.links;

/** The two ends of a link. Their order does not matter, so they are kept sorted. */
public record LinkEnds(String one, String other) {
    public LinkEnds {
        if (one.compareTo(other) > 0) {
            String first = other;
            other = one;
            one = first;
        }
    }
}
