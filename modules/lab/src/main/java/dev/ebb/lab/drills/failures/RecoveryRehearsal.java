package dev.ebb.lab.drills.failures;

import static java.util.Objects.requireNonNull;

import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.Findings;
import dev.ebb.lab.history.History;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A rehearsal on a copy of a user's data folder, which itself is only read. */
record RecoveryRehearsal(Path folder) {
    private static final String KEYS = "keys";
    private static final String MANIFEST = ".manifest";
    private static final Duration LOAD = Duration.ofMillis(500);

    void rehearse(Rig rig, DrillSettings settings) throws IOException {
        RigNode server = rig.node(1);
        boolean hasAof = copyTo(server);
        server.restart();
        rig.recorder()
                .addNow(server.name(), Event.Kind.SAMPLE, KEYS, server.info().keys());
        if (!hasAof) {
            // The AOF is switched on only now, because at the start it would make Redis ignore the RDB file.
            server.call("CONFIG", "SET", "appendonly", "yes");
            while (!server.says("aof_rewrite_scheduled", "0") || !server.says("aof_rewrite_in_progress", "0")) {
                server.call("PING");
                Rig.pass(LOAD.dividedBy(10));
            }
            server.with("--appendonly", "yes");
        }
        try (Writers writers = new Writers(rig, settings, () -> server, 0)) {
            writers.runFor(settings.scaled(LOAD));
            server.kill();
        }
        server.restart();
        Writers.survey(rig, server);
        // The count leaves out the one key that the drill has written.
        rig.recorder()
                .addNow(server.name(), Event.Kind.SAMPLE, KEYS, server.info().keys() - 1);
    }

    /** The counts may differ by keys that have expired in between. */
    static Findings countKeys(History history) {
        List<Event> counts = history.of(Event.Kind.SAMPLE, KEYS);
        return new Findings()
                .figure("keys_loaded", counts.get(0).value())
                .figure("keys_after_kill", counts.get(1).value());
    }

    /** Takes the AOF if there is one, as a server would, under whatever name it has. Returns whether there is. */
    private boolean copyTo(RigNode server) throws IOException {
        Path copy = Files.createDirectories(server.folder());
        Optional<Path> manifest = only(MANIFEST, 2);
        if (manifest.isPresent()) {
            String name = nameOf(manifest.get());
            Path aofFolder = Files.createDirectory(copy.resolve("appendonlydir"));
            try (Stream<Path> files = Files.list(requireNonNull(manifest.get().getParent()))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    copyWritable(file, aofFolder.resolve(nameOf(file)));
                }
            }
            server.with(
                    "--appendonly", "yes", "--appendfilename", name.substring(0, name.length() - MANIFEST.length()));
            return true;
        }
        Optional<Path> aof = only(".aof", 1);
        if (aof.isPresent()) {
            copyWritable(aof.get(), copy.resolve("appendonly.aof"));
            server.with("--appendonly", "yes");
            return true;
        }
        Path rdb = only(".rdb", 1).orElseThrow(() -> new IOException(folder + " holds no AOF and no .rdb file"));
        copyWritable(rdb, copy.resolve("dump.rdb"));
        return false;
    }

    private Optional<Path> only(String ending, int depth) throws IOException {
        try (Stream<Path> files = Files.find(
                folder,
                depth,
                (file, attributes) -> attributes.isRegularFile()
                        && nameOf(file).endsWith(ending)
                        && !nameOf(file).startsWith("temp-"),
                FileVisitOption.FOLLOW_LINKS)) {
            List<Path> found = files.toList();
            if (found.size() > 1) {
                throw new IOException(folder + " holds several " + ending
                        + " files; put the one to rehearse with in a folder of its own");
            }
            return found.stream().findFirst();
        }
    }

    /** Backups are often read-only, which a plain copy would keep. */
    private static void copyWritable(Path source, Path target) throws IOException {
        try (InputStream bytes = Files.newInputStream(source)) {
            Files.copy(bytes, target);
        }
    }

    private static String nameOf(Path file) {
        return String.valueOf(file.getFileName());
    }
}
