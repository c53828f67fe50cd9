package dev.ebb.client;

import java.util.HashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The fields of a reply to INFO. */
public final class Info {
    private final Map<String, String> fields;

    private Info(Map<String, String> fields) {
        this.fields = fields;
    }

    public static Info parse(String text) {
        return new Info(split(text, "\r\n", ':'));
    }

    /** Whether the field is there, with this value. */
    public boolean says(String name, String value) {
        return value.equals(fields.get(name));
    }

    public String text(String name) {
        String value = fields.get(name);
        if (value == null) {
            throw new NoSuchElementException("INFO has no field " + name);
        }
        return value;
    }

    public long number(String name) {
        return Long.parseLong(text(name));
    }

    public boolean has(String name) {
        return fields.containsKey(name);
    }

    public Stream<String> namesLike(String regex) {
        return fields.keySet().stream().filter(name -> name.matches(regex));
    }

    /** The CPU time that the server's process has used, in all its threads. */
    public double cpuSeconds() {
        return Double.parseDouble(text("used_cpu_sys")) + Double.parseDouble(text("used_cpu_user"));
    }

    /** The parts of a field such as {@code db0:keys=1,expires=0}. */
    public Info parts(String name) {
        return new Info(split(text(name), ",", '='));
    }

    /** The number of keys in each database that has any. */
    public SortedMap<Integer, Long> keysByDatabase() {
        SortedMap<Integer, Long> sizes = new TreeMap<>();
        namesLike("db\\d+")
                .forEach(name -> sizes.put(
                        Integer.parseInt(name.substring("db".length())),
                        parts(name).number("keys")));
        return sizes;
    }

    /** The number of keys in all databases together. */
    public long keys() {
        return keysByDatabase().values().stream().mapToLong(Long::longValue).sum();
    }

    private static Map<String, String> split(String text, String betweenPairs, char withinPair) {
        Map<String, String> pairs = new HashMap<>();
        for (String pair : text.split(betweenPairs)) {
            int separator = pair.indexOf(withinPair);
            if (separator > 0) {
                pairs.put(pair.substring(0, separator), pair.substring(separator + 1));
            }
        }
        return pairs;
    }
}
