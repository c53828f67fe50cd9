package dev.ebb.server.clients;

import dev.ebb.base.settings.Syntax;
import dev.ebb.base.settings.Syntaxes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.LongStream;

/** A client is dropped when its unsent bytes pass the hard limit, or stay above the soft one. 0 is no limit. */
public record OutputLimit(long hardBytes, long softBytes, long softSeconds) {
    private static final long MEBIBYTE = 1 << 20;

    static final Map<ClientClass, OutputLimit> DEFAULTS = Collections.unmodifiableMap(new EnumMap<>(Map.of(
            ClientClass.NORMAL, new OutputLimit(0, 0, 0),
            ClientClass.SLAVE, new OutputLimit(256 * MEBIBYTE, 64 * MEBIBYTE, 60),
            ClientClass.PUBSUB, new OutputLimit(32 * MEBIBYTE, 8 * MEBIBYTE, 60))));

    public enum ClientClass {
        NORMAL,
        SLAVE,
        PUBSUB
    }

    boolean isPassedBy(long bytes) {
        return hardBytes > 0 && bytes >= hardBytes;
    }

    /**
     * The syntax of {@code client-output-buffer-limit}. Setting one class of client leaves the other classes' limits as
     * they are.
     */
    static final class ByClass implements Syntax<Map<ClientClass, OutputLimit>> {
        private static final int WORDS = 4;

        @Override
        public Map<ClientClass, OutputLimit> parse(List<String> words) {
            if (words.isEmpty() || words.size() % WORDS != 0) {
                throw new IllegalArgumentException("Wrong number of arguments in buffer limit configuration.");
            }
            Map<ClientClass, OutputLimit> limits = new EnumMap<>(ClientClass.class);
            for (int i = 0; i < words.size(); i += WORDS) {
                limits.put(
                        parseClass(words.get(i)),
                        new OutputLimit(
                                Syntaxes.parseSize(words.get(i + 1)),
                                Syntaxes.parseSize(words.get(i + 2)),
                                Syntaxes.parseInteger(words.get(i + 3), 0, Integer.MAX_VALUE)));
            }
            return limits;
        }

        @Override
        public Map<ClientClass, OutputLimit> update(
                Map<ClientClass, OutputLimit> current, Map<ClientClass, OutputLimit> given) {
            Map<ClientClass, OutputLimit> limits = new EnumMap<>(current);
            limits.putAll(given);
            return limits;
        }

        @Override
        public List<String> format(Map<ClientClass, OutputLimit> limits) {
            List<String> words = new ArrayList<>();
            new EnumMap<>(limits).forEach((kind, limit) -> {
                words.add(Syntaxes.spell(kind));
                LongStream.of(limit.hardBytes, limit.softBytes, limit.softSeconds)
                        .mapToObj(Long::toString)
                        .forEach(words::add);
            });
            return words;
        }

        @Override
        public String describe() {
            return "normal, replica or pubsub; then hard bytes, soft bytes and seconds";
        }

        @Override
        public boolean isList() {
            return true;
        }

        private static ClientClass parseClass(String word) {
            return switch (word.toLowerCase(Locale.ROOT)) {
                case "normal" -> ClientClass.NORMAL;
                case "replica", "slave" -> ClientClass.SLAVE;
                case "pubsub" -> ClientClass.PUBSUB;
                default ->
                    throw new IllegalArgumentException("Invalid client class specified in buffer limit configuration.");
            };
        }
    }
}
