package dev.ebb.rdb.format;

import java.io.IOException;

/**
 * What Redis's modules write to a file. Every number is encoded as a length.
 *
 * <pre>
 * a value             | type id | item ... | END |
 * auxiliary record    | type id | UNSIGNED | before or after the keys | item ... | END |
 * item                | kind | a number, a float or a string |
 * type id             | nine characters of 6 bits | encoding version: 10 bits |
 * </pre>
 */
public final class ModuleRecords {
    private static final String ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    private static final int NAME_LENGTH = 9;
    private static final int CHARACTER_BITS = 6;

    private static final int END = 0;
    private static final int SIGNED = 1;
    private static final int UNSIGNED = 2;

    private ModuleRecords() {}

    /**
     * Reads past an auxiliary record that holds no data. A module that is loaded but unused may still write one, which
     * is empty or has only counts of zero.
     *
     * @throws UnsupportedDataException if the record holds anything else
     */
    public static void skipEmptyAux(RdbInput input) throws IOException {
        String type = readTypeName(input);
        if (input.length() != UNSIGNED) {
            throw new RdbFormatException("a module's record has a malformed header");
        }
        input.length();
        for (long kind = input.length(); kind != END; kind = input.length()) {
            if ((kind != SIGNED && kind != UNSIGNED) || input.length() != 0) {
                throw new UnsupportedDataException(
                        "it holds a module's data, of type " + type + ", and Ebb has no modules");
            }
        }
    }

    /** Reads a type id, and gives the name in it, such as {@code ReJSON-RL}. */
    public static String readTypeName(RdbInput input) throws IOException {
        long id = input.length();
        StringBuilder name = new StringBuilder();
        for (int i = 1; i <= NAME_LENGTH; i++) {
            name.append(ALPHABET.charAt((int) (id >>> (Long.SIZE - i * CHARACTER_BITS)) & (ALPHABET.length() - 1)));
        }
        return name.toString();
    }
}
