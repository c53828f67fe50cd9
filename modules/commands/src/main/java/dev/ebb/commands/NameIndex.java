package dev.ebb.commands;

import dev.ebb.base.bytes.Slice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Commands by one word in any letter case, found without making a string of it. */
final class NameIndex {
    private static final int SLOTS_PER_COMMAND = 4;

    // Fibonacci hashing: the top bits of the product depend on every byte.
    private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;
    private static final int HASH_SHIFT = 50;

    private final Map<String, Command> byWord = new LinkedHashMap<>();
    private @Nullable Command[] slots = new Command[1];
    private String[] words = new String[1];

    /** Most names fit their {@linkplain Slice#lowerCaseHead head}, and so are compared in one step. */
    private long[] heads = new long[1];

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
        heads = new long[slotCount];
        byWord.forEach(this::place);
    }

    private void place(String word, Command command) {
        Slice bytes = Slice.of(word);
        int slot = slotOf(bytes);
        slots[slot] = command;
        words[slot] = word;
        heads[slot] = bytes.lowerCaseHead();
    }

    private int slotOf(Slice word) {
        long head = word.lowerCaseHead();
        int mask = slots.length - 1;
        int slot = (int) (((head + word.length()) * GOLDEN_RATIO) >>> HASH_SHIFT) & mask;
        while (slots[slot] != null && !(heads[slot] == head && hasTailOf(word, words[slot]))) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private static boolean hasTailOf(Slice word, String name) {
        return word.length() <= Long.BYTES ? word.length() == name.length() : word.is(name);
    }
}
