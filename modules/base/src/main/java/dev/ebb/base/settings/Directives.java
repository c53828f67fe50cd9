package dev.ebb.base.settings;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All the directives of one server. They are declared first and configured afterwards, so constructors don't read them. */
public final class Directives {
    private final List<Directive<?>> declared = new ArrayList<>();
    private final Map<String, Directive<?>> byName = new HashMap<>();
    private final Thresholds thresholds;

    public Directives() {
        this(Thresholds.USUAL);
    }

    public Directives(Thresholds thresholds) {
        this.thresholds = thresholds;
    }

    /** See {@link Thresholds}. Unlike a directive, it has its value at once. */
    public int threshold(String name, int least, int usual) {
        return thresholds.choose(name, least, usual);
    }

    public <T> Directive<T> declare(String name, Syntax<T> syntax, T defaultValue, String help) {
        Directive<T> directive = new Directive<>(name, syntax, defaultValue, help, this::register);
        register(name, directive);
        declared.add(directive);
        return directive;
    }

    public Directive<Boolean> yesNo(String name, boolean defaultValue, String help) {
        return declare(name, Syntaxes.yesNo(), defaultValue, help);
    }

    public Directive<Integer> integer(String name, int defaultValue, int min, int max, String help) {
        return declare(name, Syntaxes.integer(min, max), defaultValue, help);
    }

    public Directive<Long> size(String name, long defaultValue, long min, String help) {
        return declare(name, Syntaxes.size(min, Long.MAX_VALUE), defaultValue, help);
    }

    public Directive<String> text(String name, String defaultValue, String help) {
        return declare(name, Syntaxes.text(), defaultValue, help);
    }

    public <E extends Enum<E>> Directive<E> choice(String name, E defaultValue, String help) {
        return declare(name, Syntaxes.choice(defaultValue.getDeclaringClass()), defaultValue, help);
    }

    /** By its name or an alias, in any letter case. */
    public @Nullable Directive<?> find(String name) {
        return byName.get(name.toLowerCase(Locale.ROOT));
    }

    public List<Directive<?>> all() {
        return Collections.unmodifiableList(declared);
    }

    private void register(String name, Directive<?> directive) {
        if (byName.putIfAbsent(name, directive) != null) {
            throw new IllegalStateException(name + " is declared twice");
        }
    }
}
