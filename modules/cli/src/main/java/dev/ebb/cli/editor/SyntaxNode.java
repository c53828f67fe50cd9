package dev.ebb.cli.editor;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A part of a command's syntax, such as {@code key} or {@code [EX seconds|KEEPTTL]}.
 *
 * <p>A syntax is a regular expression over words. Its derivative by a word (Brzozowski, 1964) is the syntax of what
 * may follow that word, which is just what a hint has to show. {@link #after} computes it.
 *
 * @param text a keyword, or the name that a hint shows for a value or a choice of commands
 */
record SyntaxNode(Kind kind, String text, List<SyntaxNode> parts) {
    enum Kind {
        KEYWORD,
        VALUE,
        SEQUENCE,
        CHOICE,
        /** A choice that is too long for a hint to spell out. */
        COMMANDS,
        OPTIONAL,
        /** Any number of times, which includes none. */
        REPEATED
    }

    static SyntaxNode word(Kind kind, String text) {
        return new SyntaxNode(kind, text, List.of());
    }

    static SyntaxNode group(Kind kind, SyntaxNode... parts) {
        return new SyntaxNode(kind, "", List.of(parts));
    }

    /** Flattens sequences within the sequence, so that options which stand side by side are siblings. */
    static SyntaxNode sequence(Stream<SyntaxNode> parts) {
        return new SyntaxNode(
                Kind.SEQUENCE,
                "",
                parts.flatMap(part -> part.kind == Kind.SEQUENCE ? part.parts.stream() : Stream.of(part))
                        .toList());
    }

    /**
     * What remains after one word, for each way to read that word.
     *
     * @param fits whether the word can stand for a given keyword or value
     */
    Stream<SyntaxNode> after(Predicate<SyntaxNode> fits) {
        return switch (kind) {
            case KEYWORD, VALUE -> fits.test(this) ? Stream.of(group(Kind.SEQUENCE)) : Stream.empty();
            case CHOICE, COMMANDS, OPTIONAL -> parts.stream().flatMap(part -> part.after(fits));
            case REPEATED -> parts.get(0).after(fits).map(rest -> sequence(Stream.of(rest, this)));
            case SEQUENCE -> Stream.iterate(0, i -> i + 1).limit(leadingParts()).flatMap(i -> afterPart(i, fits));
        };
    }

    /** The keywords and values that may come first. */
    Stream<SyntaxNode> firstWords() {
        return switch (kind) {
            case KEYWORD, VALUE -> Stream.of(this);
            case SEQUENCE -> parts.stream().limit(leadingParts()).flatMap(SyntaxNode::firstWords);
            default -> parts.stream().flatMap(SyntaxNode::firstWords);
        };
    }

    boolean isKeyword() {
        return kind == Kind.KEYWORD;
    }

    /** The syntax in the notation of Redis's documentation. */
    String usage() {
        return switch (kind) {
            case KEYWORD, VALUE, COMMANDS -> text;
            case SEQUENCE -> parts.stream().map(SyntaxNode::usage).collect(joining(" "));
            case CHOICE -> "<" + usageWithinBrackets() + ">";
            case OPTIONAL -> "[" + parts.get(0).usageWithinBrackets() + "]";
            case REPEATED -> "[" + parts.get(0).usageWithinBrackets() + " ...]";
        };
    }

    private String usageWithinBrackets() {
        return kind == Kind.CHOICE ? parts.stream().map(SyntaxNode::usage).collect(joining("|")) : usage();
    }

    private Stream<SyntaxNode> afterPart(int index, Predicate<SyntaxNode> fits) {
        SyntaxNode part = parts.get(index);
        // Servers take named options in any order, so those that were skipped may still follow another.
        List<SyntaxNode> skipped = parts.subList(0, part.isNamedOption() ? index : 0).stream()
                .filter(SyntaxNode::isNamedOption)
                .toList();
        List<SyntaxNode> later = parts.subList(index + 1, parts.size());
        return part.after(fits)
                .map(rest -> sequence(Stream.of(List.of(rest), skipped, later).flatMap(List::stream)));
    }

    /** How many parts of a sequence could take the first word: all up to the first that is required. */
    private long leadingParts() {
        return Math.min(
                parts.size(), parts.stream().takeWhile(SyntaxNode::mayBeLeftOut).count() + 1);
    }

    private boolean isNamedOption() {
        return mayBeLeftOut() && firstWords().allMatch(SyntaxNode::isKeyword);
    }

    private boolean mayBeLeftOut() {
        return switch (kind) {
            case KEYWORD, VALUE, COMMANDS -> false;
            case SEQUENCE -> parts.stream().allMatch(SyntaxNode::mayBeLeftOut);
            case CHOICE -> parts.stream().anyMatch(SyntaxNode::mayBeLeftOut);
            case OPTIONAL, REPEATED -> true;
        };
    }
}
