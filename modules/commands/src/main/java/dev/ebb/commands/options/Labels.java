package dev.ebb.commands.options;

import dev.ebb.commands.Errors;

/** Text that clients attach to their connections. CLIENT LIST separates its fields with spaces, so it has none. */
public final class Labels {
    private Labels() {}

    public static String clientName(String given) {
        return checked(given, "Client names");
    }

    public static String checked(String given, String what) {
        if (!given.matches("[!-~]*")) {
            throw Errors.of(what + " cannot contain spaces, newlines or special characters.");
        }
        return given;
    }
}
