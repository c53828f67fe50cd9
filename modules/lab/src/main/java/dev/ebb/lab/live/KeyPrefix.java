package dev.ebb.lab.live;

import dev.ebb.base.bytes.Slice;
import dev.ebb.client.Client;
import dev.ebb.client.HostPort;
import dev.ebb.lab.discovery.Locator;
import dev.ebb.lab.discovery.NodeAccess;
import dev.ebb.lab.rig.Rig;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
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

    private static final Duration LONGEST_SWEEP = Duration.ofMinutes(1);

    private interface Finder {
        void found(Client primary, List<Reply> keys) throws IOException;
    }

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
     * @return a note for the operator, if the search was not allowed or was given up for taking too long
     * @throws IOException if there is such a key
     */
    Optional<String> requireUnused(Locator locator) throws IOException {
        boolean isUnused = isNew
                || search(locator.access(), locator.topology().primaries(), text, LONGEST_SEARCH, (primary, keys) -> {
                    throw new IOException("the prefix '" + text
                            + "' is in use: there are keys under it. Choose another --key-prefix");
                });
        return isUnused
                ? Optional.empty()
                : Optional.of(
                        "The search for other keys under the prefix was forbidden or took too long, so there may be some."
                                + " The drill's own keys were under " + runPrefix);
    }

    /**
     * Deletes all keys of this run, for clients whose keys the drill does not know. A node that fails does not keep the
     * others from being swept, since these keys may have no TTL.
     *
     * @return why some keys may be left
     */
    Optional<String> sweep(Locator locator) {
        List<HostPort> primaries = new ArrayList<>(locator.topology().primaries());
        primaries.addAll(locator.strayPrimaries());
        List<String> failures = new ArrayList<>();
        for (HostPort primary : primaries) {
            try {
                if (!search(locator.access(), List.of(primary), runPrefix, LONGEST_SWEEP, KeyPrefix::unlink)) {
                    failures.add("on " + primary + ", the search for them was forbidden or took too long");
                }
            } catch (IOException e) {
                failures.add("on " + primary + ", " + e.getMessage());
            }
        }
        return failures.stream().reduce((first, second) -> first + "; " + second);
    }

    private static void unlink(Client primary, List<Reply> keys) throws IOException {
        for (Reply key : keys) {
            primary.send(List.of(Slice.of("UNLINK"), ((Reply.Bulk) key).bytes()));
            if (primary.read() instanceof Reply.Failure refusal) {
                throw new IOException("UNLINK failed: " + refusal.text());
            }
        }
    }

    /** Returns whether the search was complete. */
    private static boolean search(
            NodeAccess access, List<HostPort> primaries, String start, Duration limit, Finder finder)
            throws IOException {
        String pattern = GLOB_SYNTAX.matcher(start).replaceAll("\\\\$0") + "*";
        long deadlineNanos = System.nanoTime() + limit.toNanos();
        boolean isComplete = true;
        for (HostPort primary : primaries) {
            try (Client client = access.connectForData(primary, LONGEST_SEARCH)) {
                isComplete &= search(client, pattern, deadlineNanos, finder);
            }
        }
        return isComplete;
    }

    private static boolean search(Client primary, String pattern, long deadlineNanos, Finder finder)
            throws IOException {
        String cursor = "0";
        do {
            Reply page = primary.ask("SCAN", cursor, "MATCH", pattern, "COUNT", KEYS_PER_SCAN);
            if (page instanceof Reply.Failure) {
                return false;
            }
            if (!page.items().get(1).items().isEmpty()) {
                finder.found(primary, page.items().get(1).items());
            }
            cursor = page.items().get(0).text();
            Rig.pass(PAUSE_BETWEEN_SCANS);
        } while (!cursor.equals("0") && System.nanoTime() - deadlineNanos < 0);
        return cursor.equals("0");
    }
}
