package dev.ebb.commands.acl;

import dev.ebb.base.settings.Syntax;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The type of the {@code user} directive: each user's rules, by name, and a line for each. */
final class UserLines implements Syntax<Map<String, List<String>>> {
    private final Consumer<List<String>> check;

    /** @param check throws if a name and its rules do not define a valid user */
    UserLines(Consumer<List<String>> check) {
        this.check = check;
    }

    @Override
    public Map<String, List<String>> parse(List<String> words) {
        if (words.isEmpty()) {
            throw new IllegalArgumentException("wrong number of arguments: it takes " + describe());
        }
        check.accept(words);
        return Map.of(words.get(0), List.copyOf(words));
    }

    @Override
    public Map<String, List<String>> repeat(Map<String, List<String>> earlier, Map<String, List<String>> later) {
        Map<String, List<String>> all = new HashMap<>(earlier);
        later.forEach((name, words) -> {
            if (all.put(name, words) != null) {
                throw new IllegalArgumentException("'" + name + "' is defined twice");
            }
        });
        return all;
    }

    @Override
    public List<List<String>> separateLines(Map<String, List<String>> users) {
        return List.copyOf(new TreeMap<>(users).values());
    }

    @Override
    public List<String> format(Map<String, List<String>> users) {
        return separateLines(users).stream().flatMap(List::stream).toList();
    }

    @Override
    public String describe() {
        return "a name and rules";
    }
}
