package dev.ebb.commands.declaration;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One part of a {@link Usage}, as COMMAND DOCS gives it to clients that show hints. */
public record Argument(Kind kind, String text, List<Argument> parts, boolean optional, boolean multiple) {
    private static final Pattern TOKEN = Pattern.compile("[\\[\\]<>|]|[^\\[\\]<>| ]+");
    private static final Pattern KEY_NAME = Pattern.compile("(new|dest|source)?key\\d?|source|destination");

    public enum Kind {
        KEY,
        STRING,
        PURE_TOKEN,
        ONEOF,
        BLOCK
    }

    static List<Argument> parseAll(String syntax) {
        return sequence(TOKEN.matcher(syntax)
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toCollection(ArrayDeque::new)));
    }

    public String name() {
        return parts.isEmpty()
                ? text.toLowerCase(Locale.ROOT)
                : parts.stream().map(Argument::name).collect(Collectors.joining("-"));
    }

    private static List<Argument> sequence(Deque<String> tokens) {
        List<Argument> items = new ArrayList<>();
        while (!tokens.isEmpty() && !Set.of("|", "]", ">").contains(tokens.element())) {
            String token = tokens.remove();
            switch (token) {
                case "<" -> items.add(choices(tokens));
                case "[" -> addOptional(items, choices(tokens));
                case "..." -> items = new ArrayList<>(List.of(together(items).with(false, true)));
                default -> items.add(word(token));
            }
        }
        return items;
    }

    /** Reads up to and including the closing bracket. */
    private static Argument choices(Deque<String> tokens) {
        List<Argument> choices = new ArrayList<>();
        do {
            choices.add(together(sequence(tokens)));
        } while (tokens.remove().equals("|"));
        return choices.size() == 1 ? choices.get(0) : new Argument(Kind.ONEOF, "", choices, false, false);
    }

    /** In {@code key [key ...]}, the brackets only say that what is before them repeats. */
    private static void addOptional(List<Argument> items, Argument group) {
        List<Argument> before = items.subList(
                Math.max(0, items.size() - (group.kind == Kind.BLOCK ? group.parts.size() : 1)), items.size());
        if (group.multiple && together(before).equals(group.with(false, false))) {
            before.clear();
            items.add(group);
        } else {
            items.add(group.with(true, group.multiple));
        }
    }

    private static Argument together(List<Argument> items) {
        return items.size() == 1 ? items.get(0) : new Argument(Kind.BLOCK, "", List.copyOf(items), false, false);
    }

    private static Argument word(String text) {
        Kind ofValue = KEY_NAME.matcher(text).matches() ? Kind.KEY : Kind.STRING;
        return new Argument(
                text.equals(text.toUpperCase(Locale.ROOT)) ? Kind.PURE_TOKEN : ofValue, text, List.of(), false, false);
    }

    private Argument with(boolean isOptional, boolean isMultiple) {
        return new Argument(kind, text, parts, isOptional, isMultiple);
    }
}
