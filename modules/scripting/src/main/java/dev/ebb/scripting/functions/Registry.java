package dev.ebb.scripting.functions;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.Errors;
import dev.ebb.keyspace.Libraries;
import dev.ebb.scripting.run.Interpreter;
import dev.ebb.scripting.run.Script;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The libraries of one server. A change is made whole or not at all. */
public final class Registry implements Libraries.Holder {
    /** What becomes of the libraries that are there when more arrive. */
    enum Policy {
        APPEND,
        REPLACE,
        FLUSH
    }

    private final Supplier<Interpreter> lua;
    private Map<String, Library> libraries = Map.of();
    private Map<String, Script> functions = Map.of();

    public Registry(Supplier<Interpreter> lua, Statistics statistics) {
        this.lua = lua;
        statistics.add(
                Section.MEMORY,
                report -> report.field("number_of_functions", functions.size())
                        .field("number_of_libraries", libraries.size()));
    }

    @Override
    public List<Slice> sources() {
        return libraries.values().stream().map(Library::source).toList();
    }

    @Override
    public void load(Slice source) throws IOException {
        try {
            add(List.of(source), Policy.REPLACE, "");
        } catch (CommandException e) {
            throw new IOException("a function library cannot be loaded: " + e.reply(), e);
        }
    }

    @Override
    public void clear() {
        adopt(Map.of());
    }

    Collection<Library> libraries() {
        return libraries.values();
    }

    int functionCount() {
        return functions.size();
    }

    /** @param name in lower case */
    @Nullable
    Script find(String name) {
        return functions.get(name);
    }

    /**
     * Returns their names.
     *
     * @param quote goes around a name that is taken, as Redis's LOAD quotes it and its RESTORE does not
     */
    List<String> add(List<Slice> sources, Policy policy, String quote) {
        Map<String, Library> next = new TreeMap<>(policy == Policy.FLUSH ? Map.of() : libraries);
        List<String> names = new ArrayList<>();
        for (Slice source : sources) {
            Library library = Library.load(source, lua.get(), name -> {
                if (policy != Policy.REPLACE && next.containsKey(name)) {
                    throw Errors.of("Library " + quote + name + quote + " already exists");
                }
            });
            next.put(library.name(), library);
            names.add(library.name());
        }
        adopt(next);
        return names;
    }

    void delete(String name) {
        Map<String, Library> next = new TreeMap<>(libraries);
        if (next.remove(name) == null) {
            throw Errors.of("Library not found");
        }
        adopt(next);
    }

    private void adopt(Map<String, Library> next) {
        Map<String, Script> index = new HashMap<>();
        for (Library library : next.values()) {
            for (Library.Member member : library.members()) {
                if (index.put(member.key(), member.script()) != null) {
                    throw Errors.of("Function " + member.script().name() + " already exists");
                }
            }
        }
        libraries = next;
        functions = index;
    }
}
