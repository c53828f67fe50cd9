package dev.ebb.commands.sort;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.keyspace.Scope;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.hashes.HashValue;
import dev.ebb.keyspace.types.StringValue;
import org.jspecify.annotations.Nullable;

/** The argument of BY or GET: a key's name with a star for the element, and perhaps {@code ->field} after it. */
final class KeyPattern {
    private final Slice text;
    private final int star;
    private final int arrow;

    KeyPattern(Slice text) {
        this.text = text;
        String letters = new String(text.toBytes(), ISO_8859_1);
        star = letters.indexOf('*');
        int found = letters.indexOf("->", star);
        arrow = found < 0 || found + 2 == text.length() ? text.length() : found;
    }

    boolean hasStar() {
        return star >= 0;
    }

    /** A copy of the string or field that this names for an element. */
    @Nullable
    Slice lookUp(Call call, Slice element) {
        if (!hasStar()) {
            return text.is("#") ? element : null;
        }
        ByteSink key = new ByteSink();
        key.append(text.part(0, star));
        key.append(element);
        key.append(text.part(star + 1, arrow - star - 1));
        try (Scope scope = call.keyspace().openScope()) {
            Slice found = read(call.database().find(key.view()));
            return found == null ? null : found.copy();
        }
    }

    private @Nullable Slice read(@Nullable Value value) {
        if (arrow == text.length()) {
            return value instanceof StringValue string ? string.bytes() : null;
        }
        return value instanceof HashValue hash ? hash.get(text.part(arrow + 2, text.length() - arrow - 2)) : null;
    }
}
