package dev.ebb.server.host;

import dev.ebb.base.settings.Syntax;
import dev.ebb.base.settings.Syntaxes;
import java.nio.file.Path;
import java.util.Optional;

/** The type of a directive that names a file, or is empty for none. */
public final class OptionalPath {
    public static final Syntax<Optional<Path>> SYNTAX = Syntaxes.word(
            "a path",
            text -> text.isEmpty() ? Optional.empty() : Optional.of(Path.of(text)),
            path -> path.map(Path::toString).orElse(""));

    private OptionalPath() {}
}
