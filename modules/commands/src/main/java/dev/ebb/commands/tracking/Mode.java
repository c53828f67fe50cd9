package dev.ebb.commands.tracking;

/** Which keys a tracking client hears of. */
enum Mode {
    /** Those that it has read. */
    READS,
    /** Those that it has read just after CLIENT CACHING YES. */
    OPTIN,
    /** Those that it has read, unless just after CLIENT CACHING NO. */
    OPTOUT,
    /** All that begin with one of its prefixes. */
    BCAST
}
