package dev.ebb.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.settings.Directive;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.stream.Collectors;

/** A directive's value as text. What is written here reads back as the same words. */
public final class Values {
    private Values() {}

    /** The one word that CONFIG GET gives and CONFIG SET takes. */
    public static String of(Directive<?> directive) {
        return directive.syntax().isList() ? join(directive.words()) : String.join(" ", directive.words());
    }

    static String join(List<String> words) {
        return words.stream().map(Values::quoteIfNeeded).collect(Collectors.joining(" "));
    }

    static String quoteIfNeeded(String word) {
        return Words.quoteIfNeeded(Slice.of(word));
    }

    /** Refuses invalid UTF-8, which decoding would silently turn into a different password or path. */
    static String decode(Slice word) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(word.toBytes())).toString();
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException("it is not UTF-8 text", e);
        }
    }
}
