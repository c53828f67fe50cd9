package dev.ebb.base.settings;

import java.util.List;

/** The type of a directive's value: how it is read from words and written back. */
public interface Syntax<T> {
    /** @throws IllegalArgumentException with what is wrong and what would do */
    T parse(List<String> words);

    List<String> format(T value);

    /** The accepted values, for the reference page. */
    String describe();

    /** Whether a value is several words, which CONFIG SET receives as one. */
    default boolean isList() {
        return false;
    }

    /** What a directive's second line in a configuration makes of its first. */
    default T repeat(T earlier, T later) {
        return later;
    }

    /** The words of each line, for a directive that takes a line for each item. Others have none. */
    default List<List<String>> separateLines(T value) {
        return List.of();
    }

    /** What a new value makes of the one in force, for a directive whose parts are set one at a time. */
    default T update(T current, T given) {
        return given;
    }
}
