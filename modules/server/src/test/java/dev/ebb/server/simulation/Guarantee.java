package dev.ebb.server.simulation;

/** How a machine keeps its data. */
enum Guarantee {
    ALWAYS("--appendonly yes --appendfsync always"),
    EVERYSEC("--appendonly yes --appendfsync everysec"),
    NO_FSYNC("--appendonly yes --appendfsync no"),
    RDB_ONLY("--appendonly no");

    final String arguments;

    Guarantee(String arguments) {
        this.arguments = arguments;
    }
}
