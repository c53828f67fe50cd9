package dev.ebb.lab.live;

import dev.ebb.client.Client;
import dev.ebb.client.HostPort;
import dev.ebb.lab.discovery.Locator;
import dev.ebb.lab.rig.Rig;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The start of every key that a drill touches. Each run adds a random name of its own below it, so that even a prefix
 * that is wrongly taken to be free leads to nobody else's key.
 */
public final class KeyPrefix {
    private static final Pattern ALLOWED = Pattern.compile("[!-~]{1,200}");
    private static final Pattern GLOB_SYNTAX = Pattern.compile("[*?\\[\\]\\\\]");
    private static final String KEYS_PER_SCAN = "1000";
    private static final Duration LONGEST_SEARCH = Duration.ofSeconds(5);
    private static final Duration PAUSE_BETWEEN_SCANS = Duration.ofMillis(1);

    private final String text;
    private final String runPrefix;
    private final boolean isNew;

    /** @param chosen null for a new one */
    KeyPrefix(@Nullable String chosen) {
        String run = HexFormat.of().toHexDigits(new SecureRandom().nextLong(), 12) + ":";
        isNew = chosen == null;
        text = chosen == null ? "ebb-drill:" + run : chosen;
        runPrefix = isNew ? text : text + run;
    }

    /** An empty hash tag would scatter keys that have to share a slot. */
    public static boolean isAllowed(String prefix) {
        return ALLOWED.matcher(prefix).matches() && !prefix.contains("{}");
    }

    String text() {
        return text;
    }

    String runPrefix() {
        return runPrefix;
    }

    /**
     * Searches each primary for a key under the prefix.
     *
     * @return false if the search was not allowed, or was given up for taking too long
     * @throws IOException if there is such a key
     */
    boolean requireUnused(Locator locator) throws IOException {
        if (isNew) {
            return true;
        }
        String pattern = GLOB_SYNTAX.matcher(text).replaceAll("\\\\$0") + "*";
        long deadlineNanos = System.nanoTime() + LONGEST_SEARCH.toNanos();
        boolean isComplete = true;
        for (HostPort primary : locator.topology().primaries()) {
            try (Client client = locator.access().connectForData(primary, LONGEST_SEARCH)) {
                isComplete &= search(client, pattern, deadlineNanos);
            }
        }
        return isComplete;
    }

    private boolean search(Client primary, String pattern, long deadlineNanos) throws IOException {
        String cursor = "0";
        do {
            Reply page = primary.ask("SCAN", cursor, "MATCH", pattern, "COUNT", KEYS_PER_SCAN);
            if (page instanceof Reply.Failure) {
                return false;
            }
            if (!page.items().get(1).items().isEmpty()) {
                throw new IOException(
                        "the prefix '" + text + "' is in use: there are keys under it. Choose another --key-prefix");
            }
            cursor = page.items().get(0).text();
            Rig.pass(PAUSE_BETWEEN_SCANS);
        } while (!cursor.equals("0") && System.nanoTime() - deadlineNanos < 0);
        return cursor.equals("0");
    }
}
