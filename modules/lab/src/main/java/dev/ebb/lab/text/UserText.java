package dev.ebb.lab.text;

/** Makes a key, a value or a name that came from outside fit for a terminal or a page. */
public final class UserText {
    private static final int LONGEST = 100;

    private UserText() {}

    /** Cuts a long text short, and spells out the characters that could move the cursor or reorder a line. */
    public static String brief(String text) {
        return brief(text, LONGEST);
    }

    public static String brief(String text, int longest) {
        StringBuilder shown = new StringBuilder();
        text.codePoints().limit(longest).forEach(letter -> {
            if (isVisible(letter)) {
                shown.appendCodePoint(letter);
            } else {
                shown.append("\\u%04x".formatted(letter));
            }
        });
        return shown + (text.codePointCount(0, text.length()) > longest ? "..." : "");
    }

    private static boolean isVisible(int letter) {
        return switch (Character.getType(letter)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR -> false;
            default -> true;
        };
    }
}
