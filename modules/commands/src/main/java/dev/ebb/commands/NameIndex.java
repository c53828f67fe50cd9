package dev.ebb.commands;

import dev.ebb.base.bytes.Slice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Commands by one word in any letter case, found without making a string of it. */
final class NameIndex {
    private static final int SLOTS_PER_COMMAND = 4;

    private final Map<String, Command> byWord = new LinkedHashMap<>();
    private @Nullable Command[] slots = new Command[1];
    private String[] words = new String[1];

    /** @param word in lower case */
    void add(String word, Command command) {
        if (byWord.putIfAbsent(word, command) != null) {
            throw new IllegalStateException(command.name() + " is declared twice");
        }
        if (SLOTS_PER_COMMAND * byWord.size() <= slots.length) {
            place(word, command);
        } else {
            rebuild(SLOTS_PER_COMMAND * slots.length);
        }
    }

    void remove(String word) {
        byWord.remove(word);
        rebuild(slots.length);
    }

    @Nullable
    Command find(Slice word) {
        return slots[slotOf(word)];
    }

    boolean isEmpty() {
        return byWord.isEmpty();
    }

    List<Command> all() {
        return List.copyOf(byWord.values());
    }

    private void rebuild(int slotCount) {
        slots = new Command[slotCount];
        words = new String[slotCount];
        byWord.forEach(this::place);
    }

    private void place(String word, Command command) {
        int slot = slotOf(Slice.of(word));
        slots[slot] = command;
        words[slot] = word;
    }

    private int slotOf(Slice word) {
        int hash = 0;
        for (int i = 0; i < word.length(); i++) {
            hash = 31 * hash + (word.byteAt(i) | 0x20);
        }
        int mask = slots.length - 1;
        int slot = hash & mask;
        while (slots[slot] != null && !word.is(words[slot])) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }
}
