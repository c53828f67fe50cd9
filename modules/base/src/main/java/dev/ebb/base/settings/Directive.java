package dev.ebb.base.settings;

import dev.ebb.base.bytes.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;

/** One setting of one server: its declaration, and the value in force. */
public final class Directive<T> {
    private final List<String> names = new ArrayList<>();
    private final List<Runnable> listeners = new ArrayList<>();
    private final Syntax<T> syntax;
    private final T defaultValue;
    private final String help;
    private final BiConsumer<String, Directive<?>> aliasListener;
    private T value;
    private boolean fixedAtStart;
    private boolean sensitive;
    private boolean guarded;
    private boolean unlisted;
    private boolean namesCommands;
    private boolean tellsOfSameValue;
    private boolean configured;

    Directive(
            String name,
            Syntax<T> syntax,
            T defaultValue,
            String help,
            BiConsumer<String, Directive<?>> aliasListener) {
        names.add(name);
        this.syntax = syntax;
        this.defaultValue = defaultValue;
        this.value = defaultValue;
        this.help = help;
        this.aliasListener = aliasListener;
    }

    /** An older name that works as well. */
    public Directive<T> alias(String name) {
        aliasListener.accept(name, this);
        names.add(name);
        return this;
    }

    /** CONFIG SET refuses it. */
    public Directive<T> fixedAtStart() {
        fixedAtStart = true;
        return this;
    }

    /** CONFIG SET takes it only as {@code enable-protected-configs} allows, as it says where the server writes. */
    public Directive<T> guarded() {
        guarded = true;
        return this;
    }

    /** CONFIG GET leaves it out. */
    public Directive<T> unlisted() {
        unlisted = true;
        return this;
    }

    /** Its value names commands, so it is read last, when the rest of the configuration has decided which there are. */
    public Directive<T> namingCommands() {
        namesCommands = true;
        return this;
    }

    /** Its value is kept out of logs. */
    public Directive<T> sensitive() {
        sensitive = true;
        return this;
    }

    /**
     * Runs after CONFIG SET has changed the value, and not for the configuration at start. A listener refuses the value
     * by throwing {@link IllegalArgumentException}, and then runs again with the old one.
     */
    public Directive<T> onChange(Runnable listener) {
        listeners.add(listener);
        return this;
    }

    /** As {@link #onChange}, but ahead of the others, so that none acts on a value that this one refuses. */
    public void checkChanges(Runnable check) {
        listeners.add(0, check);
    }

    /** As {@link #onChange}, but also when the value is the same: the file that it names may not be. */
    public Directive<T> onEverySet(Runnable listener) {
        tellsOfSameValue = true;
        return onChange(listener);
    }

    public boolean tellsOfSameValue() {
        return tellsOfSameValue;
    }

    public T get() {
        return value;
    }

    /** Sets the value without telling the listeners, as a command such as REPLICAOF does. */
    public void set(T newValue) {
        value = newValue;
    }

    /** Takes one line of the configuration at start. */
    public void configure(List<String> words) {
        T given = parse(words);
        value = syntax.update(value, configured ? syntax.repeat(value, given) : given);
        configured = true;
    }

    /** Takes CONFIG SET's word, and returns what undoes that. */
    public Runnable assign(String word) {
        T before = value;
        value = syntax.update(value, parse(List.of(word)));
        return () -> value = before;
    }

    /** A twin at the default value, on which lines of a configuration can be tried. */
    public Directive<T> unconfigured() {
        return new Directive<>(name(), syntax, defaultValue, help, (alias, twin) -> {});
    }

    public List<Runnable> listeners() {
        return Collections.unmodifiableList(listeners);
    }

    public String name() {
        return names.get(0);
    }

    public List<String> names() {
        return Collections.unmodifiableList(names);
    }

    public List<String> words() {
        return syntax.format(value);
    }

    public List<List<String>> separateLines() {
        return syntax.separateLines(value);
    }

    public List<String> defaultWords() {
        return syntax.format(defaultValue);
    }

    public Syntax<T> syntax() {
        return syntax;
    }

    public String help() {
        return help;
    }

    public boolean isFixedAtStart() {
        return fixedAtStart;
    }

    public boolean isGuarded() {
        return guarded;
    }

    public boolean isUnlisted() {
        return unlisted;
    }

    public boolean namesCommands() {
        return namesCommands;
    }

    public boolean isSensitive() {
        return sensitive;
    }

    /** A list may come as one word, as in {@code save "60 1000"}, or as none, which empties it. */
    private T parse(List<String> words) {
        if (!syntax.isList() || words.size() > 1) {
            return syntax.parse(words);
        }
        return syntax.parse(words.isEmpty() || words.get(0).isBlank() ? List.of("") : Words.split(words.get(0)));
    }
}
