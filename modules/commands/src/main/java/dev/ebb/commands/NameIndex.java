package dev.ebb.commands;

import dev.ebb.base.bytes.Slice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Commands by one word in any letter case, found without making a string of it. */
final class NameIndex {
    private final List<Command> commands = new ArrayList<>();
    private @Nullable Command[] slots = new Command[1];
    private String[] words = new String[1];

    void add(Command command) {
        if (find(Slice.of(command.usage().lastWord())) != null) {
            throw new IllegalStateException(command.name() + " is declared twice");
        }
        commands.add(command);
        if (4 * commands.size() <= slots.length) {
            place(command);
            return;
        }
        slots = new Command[4 * slots.length];
        words = new String[slots.length];
        commands.forEach(this::place);
    }

    @Nullable
    Command find(Slice word) {
        return slots[slotOf(word)];
    }

    boolean isEmpty() {
        return commands.isEmpty();
    }

    List<Command> all() {
        return Collections.unmodifiableList(commands);
    }

    private void place(Command command) {
        String word = command.usage().lastWord();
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
