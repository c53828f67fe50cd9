package dev.ebb.lab.text;

import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A JSON object on one line of printable ASCII, with its fields in the order that they were added. */
public final class JsonObject {
    private final StringJoiner fields = new StringJoiner(",", "{", "}");

    public JsonObject text(String name, @Nullable String text) {
        return field(name, text == null ? "null" : quote(text));
    }

    public JsonObject texts(String name, List<String> texts) {
        return field(name, texts.stream().map(JsonObject::quote).collect(Collectors.joining(",", "[", "]")));
    }

    public JsonObject number(String name, @Nullable Number number) {
        return field(name, String.valueOf(number));
    }

    public JsonObject numbers(String name, List<? extends Number> numbers) {
        return field(name, numbers.stream().map(String::valueOf).collect(Collectors.joining(",", "[", "]")));
    }

    public JsonObject flag(String name, boolean truth) {
        return field(name, Boolean.toString(truth));
    }

    public JsonObject object(String name, @Nullable JsonObject object) {
        return field(name, String.valueOf(object));
    }

    public JsonObject objects(String name, List<JsonObject> objects) {
        return field(name, objects.stream().map(JsonObject::toString).collect(Collectors.joining(",", "[", "]")));
    }

    @Override
    public String toString() {
        return fields.toString();
    }

    private JsonObject field(String name, String json) {
        fields.add(quote(name) + ":" + json);
        return this;
    }

    private static String quote(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (int i = 0; i < text.length(); i++) {
            char letter = text.charAt(i);
            if (letter < ' ' || letter > '~') {
                json.append("\\u").append(HexFormat.of().toHexDigits(letter));
            } else {
                json.append(letter == '"' || letter == '\\' ? "\\" : "").append(letter);
            }
        }
        return json.append('"').toString();
    }
}
