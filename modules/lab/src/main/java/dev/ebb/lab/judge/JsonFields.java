package dev.ebb.lab.judge;

import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.MalformedJsonException;
import java.io.IOException;
import java.io.StringReader;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Reads the fields of the JSON object on one line. */
final class JsonFields {
    /** Whole numbers of up to so many digits are written out. An exponent could otherwise ask for a billion. */
    private static final int PLAIN_DIGITS = 40;

    private JsonFields() {}

    /**
     * @param text a string's content, a number as it was written, or any other value in canonical form
     */
    record Field(JsonToken type, String text) {
        /** Two values that mean the same have the same form: 1.0 is 1, and an object's fields are sorted. */
        String canonical() {
            return type == JsonToken.STRING ? '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"' : plain();
        }

        /** The canonical form, but without a string's quotes. */
        String plain() {
            return type == JsonToken.NUMBER ? canonicalNumber(text) : text;
        }
    }

    /** Fields that are not wanted are skipped. */
    static Map<String, Field> read(int line, String text, Set<String> wanted) throws BadLineException {
        Map<String, Field> fields = new HashMap<>();
        try (JsonReader json = new JsonReader(new StringReader(text))) {
            json.setStrictness(Strictness.STRICT);
            if (json.peek() != JsonToken.BEGIN_OBJECT) {
                throw new BadLineException(line, "not a JSON object: ", text);
            }
            json.beginObject();
            while (json.hasNext()) {
                String name = json.nextName();
                if (!wanted.contains(name)) {
                    json.skipValue();
                } else if (fields.put(name, next(json)) != null) {
                    throw new BadLineException(line, "the field '" + name + "' appears twice");
                }
            }
            json.endObject();
            if (json.peek() != JsonToken.END_DOCUMENT) {
                throw new MalformedJsonException("something follows the object");
            }
            return fields;
        } catch (BadLineException e) {
            throw e;
        } catch (IOException e) {
            throw new BadLineException(line, "not valid JSON: ", text);
        }
    }

    private static Field next(JsonReader json) throws IOException {
        JsonToken type = json.peek();
        return new Field(
                type,
                switch (type) {
                    case BOOLEAN -> Boolean.toString(json.nextBoolean());
                    case BEGIN_ARRAY -> nextArray(json);
                    case BEGIN_OBJECT -> nextObject(json);
                    case NULL -> {
                        json.nextNull();
                        yield Operation.MISSING;
                    }
                    default -> json.nextString();
                });
    }

    private static String canonicalNumber(String text) {
        if (text.indexOf('.') < 0 && text.indexOf('e') < 0 && text.indexOf('E') < 0 && text.length() < PLAIN_DIGITS) {
            return text.equals("-0") ? "0" : text;
        }
        BigDecimal number = new BigDecimal(text).stripTrailingZeros();
        return number.scale() < 0 && number.scale() > -PLAIN_DIGITS ? number.toPlainString() : number.toString();
    }

    private static String nextArray(JsonReader json) throws IOException {
        StringJoiner elements = new StringJoiner(",", "[", "]");
        json.beginArray();
        while (json.hasNext()) {
            elements.add(next(json).canonical());
        }
        json.endArray();
        return elements.toString();
    }

    private static String nextObject(JsonReader json) throws IOException {
        Map<String, String> sorted = new TreeMap<>();
        json.beginObject();
        while (json.hasNext()) {
            sorted.put(
                    new Field(JsonToken.STRING, json.nextName()).canonical(),
                    next(json).canonical());
        }
        json.endObject();
        StringJoiner members = new StringJoiner(",", "{", "}");
        sorted.forEach((name, value) -> members.add(name + ":" + value));
        return members.toString();
    }
}
