package dev.ebb.base.settings;

import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A value of any number of items, each of a fixed number of words. An empty word stands for no items.
 *
 * @param accumulates whether a second line in a configuration adds to the first
 */
public record ListSyntax<T>(
        @Override String describe,
        int wordsPerItem,
        boolean accumulates,
        Function<List<String>, T> parser,
        Function<T, List<String>> formatter)
        implements Syntax<List<T>> {

    @Override
    public List<T> parse(List<String> words) {
        if (words.equals(List.of(""))) {
            return List.of();
        }
        if (words.size() % wordsPerItem != 0) {
            throw new IllegalArgumentException("wrong number of arguments: it takes " + describe);
        }
        return IntStream.range(0, words.size() / wordsPerItem)
                .mapToObj(item -> parser.apply(words.subList(item * wordsPerItem, (item + 1) * wordsPerItem)))
                .toList();
    }

    @Override
    public List<String> format(List<T> items) {
        return items.stream().flatMap(item -> formatter.apply(item).stream()).toList();
    }

    @Override
    public boolean isList() {
        return true;
    }

    @Override
    public List<T> repeat(List<T> earlier, List<T> later) {
        return accumulates && !later.isEmpty()
                ? Stream.concat(earlier.stream(), later.stream()).toList()
                : later;
    }
}
