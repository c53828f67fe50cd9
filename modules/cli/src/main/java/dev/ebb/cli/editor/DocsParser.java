package dev.ebb.cli.editor;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.cli.editor.SyntaxNode.Kind;
import dev.ebb.resp.Reply;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the reply to COMMAND DOCS, in RESP2 or RESP3, into a syntax. A field of an unexpected type counts as empty. */
final class DocsParser {
    private DocsParser() {}

    /** @param docs a map from the names of commands, or of one command's subcommands, to their descriptions */
    static SyntaxNode commands(@Nullable Reply docs) {
        return new SyntaxNode(
                Kind.COMMANDS,
                "subcommand",
                fields(docs).entrySet().stream()
                        .map(entry -> command(entry.getKey(), fields(entry.getValue())))
                        .toList());
    }

    /** A subcommand's full name is like {@code config|get}. */
    private static SyntaxNode command(String fullName, Map<String, Reply> doc) {
        String name = fullName.substring(fullName.indexOf('|') + 1).toUpperCase(Locale.ROOT);
        Reply subcommands = doc.get("subcommands");
        return SyntaxNode.sequence(Stream.concat(
                Stream.of(SyntaxNode.word(Kind.KEYWORD, name)),
                items(subcommands).isEmpty() ? arguments(doc) : Stream.of(commands(subcommands))));
    }

    private static Stream<SyntaxNode> arguments(Map<String, Reply> doc) {
        return items(doc.get("arguments")).stream().map(argument -> argument(fields(argument)));
    }

    private static SyntaxNode argument(Map<String, Reply> doc) {
        List<String> flags =
                items(doc.get("flags")).stream().map(DocsParser::text).toList();
        SyntaxNode value = value(doc);
        SyntaxNode once = doc.containsKey("token")
                ? SyntaxNode.sequence(Stream.of(SyntaxNode.word(Kind.KEYWORD, text(doc.get("token"))), value))
                : value;
        SyntaxNode whole = once;
        if (flags.contains("multiple")) {
            boolean repeatsToken =
                    flags.contains("multiple_token") || text(doc.get("type")).equals("pure-token");
            whole = SyntaxNode.sequence(Stream.of(once, SyntaxNode.group(Kind.REPEATED, repeatsToken ? once : value)));
        }
        return flags.contains("optional") ? SyntaxNode.group(Kind.OPTIONAL, whole) : whole;
    }

    /** What follows an argument's token, or all of an argument that has none. */
    private static SyntaxNode value(Map<String, Reply> doc) {
        return switch (text(doc.get("type"))) {
            case "pure-token" -> SyntaxNode.group(Kind.SEQUENCE);
            case "block" -> SyntaxNode.sequence(arguments(doc));
            case "oneof" -> new SyntaxNode(Kind.CHOICE, "", arguments(doc).toList());
            default -> SyntaxNode.word(Kind.VALUE, text(doc.getOrDefault("display_text", doc.get("name"))));
        };
    }

    private static Map<String, Reply> fields(@Nullable Reply map) {
        List<Reply> items = items(map);
        Map<String, Reply> fields = new HashMap<>();
        for (int i = 0; i + 1 < items.size(); i += 2) {
            fields.put(text(items.get(i)), items.get(i + 1));
        }
        return fields;
    }

    private static List<Reply> items(@Nullable Reply reply) {
        return reply instanceof Reply.Aggregate aggregate ? aggregate.items() : List.of();
    }

    /** Control characters are escaped, since the text goes to a terminal. */
    private static String text(@Nullable Reply reply) {
        String text = reply instanceof Reply.Bulk || reply instanceof Reply.Status ? reply.text() : "";
        return text.chars().anyMatch(Character::isISOControl) ? Words.escape(Slice.of(text)) : text;
    }
}
