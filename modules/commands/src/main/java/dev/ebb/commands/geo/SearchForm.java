package dev.ebb.commands.geo;

/** The ways in which a search is asked for. */
enum SearchForm {
    RADIUS,
    RADIUS_READ_ONLY,
    MEMBER_RADIUS,
    MEMBER_RADIUS_READ_ONLY,
    SEARCH,
    SEARCH_STORE;

    int sourceIndex() {
        return this == SEARCH_STORE ? 2 : 1;
    }

    /** Whether the centre and the shape are options, rather than words in fixed places. */
    boolean namesItsArea() {
        return this == SEARCH || this == SEARCH_STORE;
    }

    boolean startsAtMember() {
        return this == MEMBER_RADIUS || this == MEMBER_RADIUS_READ_ONLY;
    }

    boolean hasStoreOption() {
        return this == RADIUS || this == MEMBER_RADIUS;
    }

    int firstOption() {
        if (namesItsArea()) {
            return sourceIndex() + 1;
        }
        return startsAtMember() ? 5 : 6;
    }
}
