package dev.ebb.lab.report;

import java.util.Locale;

/** The colour of a verdict on a page. Green is kept for a verdict that has no reservation. */
enum VerdictStyle {
    GOOD,
    LIMITED,
    BAD;

    static VerdictStyle of(boolean isBad, boolean isUnreserved) {
        if (isBad) {
            return BAD;
        }
        return isUnreserved ? GOOD : LIMITED;
    }

    /** Its class in {@code report.css}. */
    String cssClass() {
        return name().toLowerCase(Locale.ROOT);
    }
}
