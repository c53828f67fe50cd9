package dev.ebb.cli.files;

/** Text that comes from a file or a server, such as a file's name or an error that quotes the data. */
public final class ForeignText {
    private ForeignText() {}

    /** Replaces control characters, so that the text can neither steer the terminal nor forge a line. */
    public static String oneLine(String text) {
        return text.replaceAll("\\p{Cc}", "?");
    }
}
