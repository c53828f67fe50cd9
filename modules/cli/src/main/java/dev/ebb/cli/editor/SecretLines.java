package dev.ebb.cli.editor;

import dev.ebb.base.bytes.Words;
import java.util.regex.Pattern;

/** Recognizes the lines that a history must not keep. In doubt, a line counts as having a password. */
final class SecretLines {
    /** These match from a line's start, after the count with which redis-cli repeats a command. */
    private static final Pattern COMMANDS = Pattern.compile(
            "(\\d+ )?(acl dryrun \\S+ |command getkeys\\S* )?("
                    + String.join(
                            "|",
                            "auth\\b",
                            "(hello|migrate) .*\\bauth",
                            "acl setuser",
                            "(config set|consensus config|sentinel) .*(pass|auth|secret)",
                            // This is a shell's command line, pasted into the wrong window.
                            "\\S*(cli|ebb) (.* )?(-a|--pass)")
                    + ")",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    private static final Pattern URL = Pattern.compile("(?i)(redis|valkey)s?://\\S*@");

    private SecretLines() {}

    static boolean hasPassword(String line) {
        String words = unquoted(line);
        return COMMANDS.matcher(words).lookingAt() || URL.matcher(words).find();
    }

    private static String unquoted(String line) {
        try {
            return String.join(" ", Words.split(line));
        } catch (IllegalArgumentException e) {
            // A line with an open quote is never sent, but its password is real.
            return line.replaceAll("[\"']", "").strip().replaceAll("\\s+", " ");
        }
    }
}
