package dev.ebb.server.config;

import static dev.ebb.commands.declaration.Flag.ADMIN;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.STALE;

import dev.ebb.base.bytes.Glob;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** CONFIG and its subcommands. */
public final class ConfigCommands {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigCommands.class);

    private final Configuration configuration;
    private final Directives directives;
    private final Statistics statistics;
    private final Directive<Allowance> guarded;

    public ConfigCommands(Configuration configuration, Directives directives, Statistics statistics) {
        this.configuration = configuration;
        this.directives = directives;
        this.statistics = statistics;
        guarded = directives
                .choice(
                        "enable-protected-configs",
                        Allowance.NO,
                        "Who may `CONFIG SET dbfilename`: nobody, every client, or those on loopback or a Unix socket.")
                .fixedAtStart();
        statistics.add(
                Section.SERVER,
                report -> report.field(
                        "config_file", configuration.file().map(Path::toString).orElse("")));
    }

    public List<Command.Declaration> all() {
        return List.of(
                Command.of("CONFIG|GET pattern [pattern ...]")
                        .summary("Returns the directives whose names match, with their values.")
                        .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                        .handler(this::get),
                Command.of("CONFIG|SET directive value [directive value ...]")
                        .summary("Changes the directives: all of them, or none.")
                        .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                        .handler(this::set),
                Command.of("CONFIG|REWRITE")
                        .summary("Writes the values in force to the configuration file.")
                        .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                        .handler(this::rewrite),
                Command.of("CONFIG|RESETSTAT")
                        .summary("Sets INFO's counters to zero.")
                        .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                        .handler(this::resetStatistics));
    }

    private void get(Call call) {
        Map<String, Directive<?>> found = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (Slice pattern : call.wordsFrom(2)) {
            // Clients look a directive up in the reply by the spelling that they sent, so that spelling is echoed.
            Directive<?> named = directives.find(pattern.toString());
            if (named != null && !named.isUnlisted()) {
                found.put(pattern.toString(), named);
                continue;
            }
            Glob glob = Glob.ignoringCase(pattern);
            for (Directive<?> directive : directives.all()) {
                for (String name : directive.names()) {
                    if (!directive.isUnlisted() && glob.matches(Slice.of(name))) {
                        found.put(name, directive);
                    }
                }
            }
        }
        call.reply().map(found.size());
        found.forEach((name, directive) -> {
            call.reply().bulk(name);
            call.reply().bulk(Values.of(directive));
        });
    }

    private void set(Call call) {
        LiveChange change =
                new LiveChange(directives, guarded.get().includes(call.session().peer()));
        if (call.size() % 2 != 0) {
            throw Errors.syntax();
        }
        for (int i = 2; i < call.size(); i += 2) {
            change.add(call.text(i), call.word(i + 1));
        }
        change.apply();
        call.reply().ok();
    }

    private void rewrite(Call call) {
        Path file = configuration.file().orElseThrow(() -> Errors.of("The server is running without a config file"));
        try {
            configuration.rewrite();
        } catch (ConfigException e) {
            LOG.warn("CONFIG REWRITE failed: {}", e.getMessage());
            throw Errors.of("Rewriting config file: " + e.getMessage());
        }
        LOG.info("CONFIG REWRITE wrote {}", file);
        call.reply().ok();
    }

    private void resetStatistics(Call call) {
        statistics.reset();
        call.reply().ok();
    }
}
