package dev.ebb.lab.shards;

import dev.ebb.resp.Reply;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** A reply that is a map. Fields that a later release adds are passed over. */
final class ReplyFields {
    private final Map<String, Reply> fields = new HashMap<>();

    ReplyFields(Reply map) {
        List<Reply> items = map.items();
        for (int i = 0; i + 1 < items.size(); i += 2) {
            fields.put(items.get(i).text(), items.get(i + 1));
        }
    }

    String text(String name) {
        return get(name).text();
    }

    long number(String name) {
        return get(name).number();
    }

    int integer(String name) {
        return Math.toIntExact(number(name));
    }

    List<String> texts(String name) {
        return get(name).items().stream().map(Reply::text).toList();
    }

    Stream<ReplyFields> maps(String name) {
        return get(name).items().stream().map(ReplyFields::new);
    }

    Optional<ReplyFields> optionalMap(String name) {
        return get(name) instanceof Reply.Nil ? Optional.empty() : Optional.of(new ReplyFields(get(name)));
    }

    private Reply get(String name) {
        return Objects.requireNonNull(fields.get(name), name);
    }
}
