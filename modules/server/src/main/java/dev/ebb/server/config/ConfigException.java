package dev.ebb.server.config;

/** A configuration that can't be used. The message says where and why, for the person who wrote it. */
public final class ConfigException extends Exception {
    private static final long serialVersionUID = 1;

    ConfigException(String origin, String problem) {
        super(origin + ": " + problem);
    }
}
