package dev.ebb.server.config;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.ListSyntax;
import dev.ebb.base.settings.Syntax;
import java.util.List;
import java.util.stream.Stream;

/** A few directives, one of each kind. */
final class Sample {
    final Directives directives = new Directives();
    final Configuration configuration = new Configuration(directives);
    final Directive<Integer> hz = directives.integer("hz", 10, 1, 500, "");
    final Directive<Long> maxmemory = directives.size("maxmemory", 0, 0, "");
    final Directive<Boolean> readOnly =
            directives.yesNo("replica-read-only", true, "").alias("slave-read-only");
    final Directive<String> password = directives.text("password", "", "").sensitive();
    final Directive<String> dir = directives.text("dir", ".", "").fixedAtStart();
    final Directive<List<String>> save = directives.declare("save", words(true), List.of("3600", "1"), "");
    final Directive<List<String>> patterns = directives.declare("patterns", words(false), List.of(), "");

    static Sample loaded(Object... arguments) throws ConfigException {
        Sample sample = new Sample();
        sample.configuration.load(Stream.of(arguments).map(String::valueOf).toList());
        return sample;
    }

    void set(String... namesAndValues) {
        LiveChange change = new LiveChange(directives, true);
        for (int i = 0; i < namesAndValues.length; i += 2) {
            change.add(namesAndValues[i], Slice.of(namesAndValues[i + 1]));
        }
        change.apply();
    }

    List<List<String>> values() {
        return directives.all().stream().map(Directive::words).toList();
    }

    private static Syntax<List<String>> words(boolean accumulates) {
        return new ListSyntax<>("word ...", 1, accumulates, words -> words.get(0), List::of);
    }
}
