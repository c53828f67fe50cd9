package dev.ebb.scripting.functions;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Errors;
import dev.ebb.scripting.run.Interpreter;
import dev.ebb.scripting.run.Script;
import dev.ebb.scripting.run.Shebang;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A library, and the functions that its code registered. */
record Library(String name, Slice source, List<Member> members) {
    private static final Pattern NAME = Pattern.compile("\\w+");
    private static final String NAME_OPTION = "name=";

    record Member(Script script, @Nullable Slice description) {
        /** Functions are found in any letter case. */
        String key() {
            return script.name().toLowerCase(Locale.ROOT);
        }
    }

    /** @param checkName may refuse the name before any code runs */
    static Library load(Slice source, Interpreter lua, Consumer<String> checkName) {
        if (!Shebang.starts(source)) {
            throw Errors.of("Missing library metadata");
        }
        Shebang shebang = Shebang.of(source, "Invalid library metadata");
        String name = nameIn(shebang);
        if (!isName(name)) {
            throw Errors.of(badName());
        }
        if (!shebang.engine().equalsIgnoreCase("lua")) {
            throw Errors.of("Engine '" + shebang.engine() + "' not found");
        }
        checkName.accept(name);
        Registration registration = new Registration();
        lua.loadLibrary(shebang.body(), registration);
        List<Member> members = registration.close();
        if (members.isEmpty()) {
            throw Errors.of("No functions registered");
        }
        return new Library(name, source.copy(), members);
    }

    static boolean isName(String name) {
        return NAME.matcher(name).matches();
    }

    static String badName() {
        return "Library names can only contain letters, numbers, or underscores(_) and must be at least one character long";
    }

    private static String nameIn(Shebang shebang) {
        String name = null;
        for (String option : shebang.options()) {
            if (!option.toLowerCase(Locale.ROOT).startsWith(NAME_OPTION)) {
                throw Errors.of("Invalid metadata value given: " + option);
            }
            if (name != null) {
                throw Errors.of("Invalid metadata value, name argument was given multiple times");
            }
            name = option.substring(NAME_OPTION.length());
        }
        if (name == null) {
            throw Errors.of("Library name was not given");
        }
        return name;
    }
}
