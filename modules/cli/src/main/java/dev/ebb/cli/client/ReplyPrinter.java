package dev.ebb.cli.client;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Words;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** Prints replies in redis-cli's two styles: raw for scripts, or quoted, typed and numbered for people. */
final class ReplyPrinter {
    private final OutputStream out;
    private final boolean isRaw;
    private final ByteSink text = new ByteSink();

    ReplyPrinter(OutputStream out, boolean isRaw) {
        this.out = out;
        this.isRaw = isRaw;
    }

    void print(Reply reply) throws IOException {
        printAll(List.of(reply));
    }

    /** Prints each reply on its own line, in one write. */
    void printAll(List<Reply> replies) throws IOException {
        text.clear();
        replies.forEach(this::appendLine);
        out.write(text.array(), 0, text.size());
    }

    private void appendLine(Reply reply) {
        if (isRaw) {
            appendRaw(reply);
        } else {
            appendFormatted(reply, 0);
        }
        if (!(reply instanceof Reply.Verbatim && reply.text().endsWith("\n"))) {
            text.append('\n');
        }
    }

    private void appendRaw(Reply reply) {
        if (reply instanceof Reply.Aggregate aggregate) {
            List<Reply> items = aggregate.items();
            for (int i = 0; i < items.size(); i++) {
                if (i > 0) {
                    text.append(aggregate.shape() == Reply.Shape.MAP && i % 2 == 1 ? ' ' : '\n');
                }
                appendRaw(items.get(i));
            }
        } else if (reply instanceof Reply.Bulk bulk) {
            text.append(bulk.bytes());
        } else if (reply instanceof Reply.Bool bool) {
            text.append("(" + bool.truth() + ")");
        } else if (!(reply instanceof Reply.Nil)) {
            text.append(reply.text());
        }
    }

    private void appendFormatted(Reply reply, int indent) {
        if (reply instanceof Reply.Aggregate aggregate) {
            appendNumbered(aggregate, indent);
        } else if (reply instanceof Reply.Bulk bulk) {
            text.append(Words.quote(bulk.bytes()));
        } else {
            text.append(typeLabel(reply));
            appendRaw(reply);
        }
    }

    private void appendNumbered(Reply.Aggregate aggregate, int indent) {
        List<Reply> items = aggregate.items();
        if (items.isEmpty()) {
            text.append("(empty " + nameOf(aggregate.shape()) + ")");
            return;
        }
        int itemsPerEntry = aggregate.shape() == Reply.Shape.MAP ? 2 : 1;
        int entries = items.size() / itemsPerEntry;
        int digits = Integer.toString(entries).length();
        int inner = indent + digits + ") ".length();
        for (int entry = 0; entry < entries; entry++) {
            if (entry > 0) {
                newLine(indent);
            }
            String number = Integer.toString(entry + 1);
            text.append(" ".repeat(digits - number.length()) + number + markOf(aggregate.shape()) + " ");
            appendFormatted(items.get(entry * itemsPerEntry), inner);
            if (itemsPerEntry == 2) {
                appendMapValue(items.get(entry * itemsPerEntry + 1), inner);
            }
        }
    }

    private void appendMapValue(Reply value, int indent) {
        text.append(" => ");
        if (spansLines(value)) {
            newLine(indent);
        }
        appendFormatted(value, indent);
    }

    private void newLine(int indent) {
        text.append("\n" + " ".repeat(indent));
    }

    private static boolean spansLines(Reply reply) {
        return reply instanceof Reply.Aggregate aggregate
                && (aggregate.items().size() > (aggregate.shape() == Reply.Shape.MAP ? 2 : 1)
                        || aggregate.items().stream().anyMatch(ReplyPrinter::spansLines));
    }

    private static String typeLabel(Reply reply) {
        if (reply instanceof Reply.Failure) {
            return "(error) ";
        } else if (reply instanceof Reply.Int) {
            return "(integer) ";
        } else if (reply instanceof Reply.Real) {
            return "(double) ";
        } else if (reply instanceof Reply.BigNumber) {
            return "(big number) ";
        }
        return reply instanceof Reply.Nil ? "(nil)" : "";
    }

    private static String nameOf(Reply.Shape shape) {
        return switch (shape) {
            case ARRAY -> "array";
            case MAP -> "hash";
            case SET -> "set";
            case PUSH -> "push";
        };
    }

    private static char markOf(Reply.Shape shape) {
        return switch (shape) {
            case ARRAY, PUSH -> ')';
            case MAP -> '#';
            case SET -> '~';
        };
    }
}
