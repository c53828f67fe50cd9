package dev.ebb.commands.pubsub;

import dev.ebb.base.settings.Syntax;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.keyspace.KeyEvent.Category;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The letters of {@code notify-keyspace-events}, in the order that they are shown: what to publish, and where. */
enum Notice {
    GENERIC('g'),
    STRING('$'),
    LIST('l'),
    SET('s'),
    HASH('h'),
    SORTED_SET('z'),
    EXPIRED('x'),
    EVICTED('e'),
    STREAM('t'),
    /** Accepted so that Redis's configurations work. There are no modules to cause it. */
    MODULE('d'),
    NEW('n'),
    ON_KEYSPACE_CHANNEL('K'),
    ON_KEYEVENT_CHANNEL('E'),
    MISS('m');

    private final char letter;

    Notice(char letter) {
        this.letter = letter;
    }

    static Notice of(Category category) {
        return switch (category) {
            case GENERIC -> GENERIC;
            case STRING -> STRING;
            case LIST -> LIST;
            case SET -> SET;
            case HASH -> HASH;
            case SORTED_SET -> SORTED_SET;
            case STREAM -> STREAM;
            case EXPIRED -> EXPIRED;
            case EVICTED -> EVICTED;
            case NEW -> NEW;
            case NONE -> throw new IllegalArgumentException("a quiet change has no notice");
        };
    }

    /** One word of letters, in which {@code A} stands for those from {@code g} to {@code d}. */
    static final class Letters implements Syntax<Set<Notice>> {
        private static final String ALL = "g$lshzxetd";

        @Override
        public Set<Notice> parse(List<String> words) {
            Set<Notice> notices = EnumSet.noneOf(Notice.class);
            Syntaxes.text().parse(words).replace("A", ALL).chars().forEach(letter -> notices.add(named(letter)));
            return notices;
        }

        @Override
        public List<String> format(Set<Notice> notices) {
            String letters = notices.stream()
                    .sorted()
                    .map(notice -> String.valueOf(notice.letter))
                    .collect(Collectors.joining());
            return List.of(letters.replace(ALL, "A"));
        }

        @Override
        public String describe() {
            return "letters of `KEAg$lshzxetdmn`";
        }

        private static Notice named(int letter) {
            return Stream.of(values())
                    .filter(notice -> notice.letter == letter)
                    .findFirst()
                    .orElseThrow(() ->
                            new IllegalArgumentException("Invalid event class character. Use 'Ag$lshzxeKEtmdn'."));
        }
    }
}
