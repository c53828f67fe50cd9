package dev.ebb.cli.files;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.cli.client.CertificateFiles;
import dev.ebb.client.ServerUrl;
import dev.ebb.server.host.FileErrors;
import dev.ebb.tools.inspect.Inspector;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "inspect",
        description = "Verify files or a server's data, and show where the memory goes and when keys expire.",
        footer = {
            "  ebb inspect dump.rdb",
            "  ebb inspect redis://127.0.0.1:6379 --report memory.html",
            "  ebb inspect /var/lib/ebb --key cart:42"
        })
public final class InspectCommand implements Callable<Integer> {
    private static final int EXIT_TORN = 3;

    @Parameters(
            paramLabel = "SOURCE",
            description = "An RDB file, an AOF, the folder of a server or of a cluster, or a redis:// URL.")
    String source = "";

    @Option(names = "--json", description = "Print one JSON object.")
    boolean wantsJson;

    @Option(names = "--report", paramLabel = "FILE", description = "Write a web page with charts.")
    @Nullable
    Path report;

    @Option(names = "--key", paramLabel = "KEY", description = "List this key's changes in a log, with their times.")
    @Nullable
    String key;

    @Mixin
    Certificates certificates = new Certificates();

    @Override
    public Integer call() throws IOException {
        if (report != null) {
            requireUsable(report);
        }
        Inspector.Findings findings = inspect();
        System.out.print(wantsJson ? InspectionJson.of(findings) : InspectionText.of(findings));
        if (report != null) {
            try {
                Files.writeString(report, InspectionPage.of(findings));
            } catch (FileSystemException e) {
                throw FileErrors.explain("can't write " + report, e);
            }
        }
        return switch (findings.worst()) {
            case OK -> ExitCode.OK;
            case TORN -> EXIT_TORN;
            case UNSUPPORTED, DAMAGED -> ExitCode.SOFTWARE;
        };
    }

    private Inspector.Findings inspect() throws IOException {
        Inspector inspector = new Inspector(new ProgressLines());
        if (!ServerUrl.isUrl(source)) {
            return inspector.inspect(Path.of(source), key == null ? null : bytesOf(key));
        }
        if (key != null) {
            throw new IOException("--key reads a log, which a running server does not send. Name the server's folder"
                    + (certificates.areGiven() ? ". For a certificate's private key, use --cert-key" : ""));
        }
        return inspector.inspect(certificates.remote(source));
    }

    /** The reading may take long, so this is checked first. A slip of the hand must not overwrite the data. */
    private void requireUsable(Path file) throws IOException {
        if (!Files.isDirectory(file.toAbsolutePath().resolveSibling("."))) {
            throw new IOException("can't write " + file + ": its folder does not exist");
        }
        if (Files.isDirectory(file)) {
            throw new IOException("can't write " + file + ": it is a folder");
        }
        boolean isSource = !ServerUrl.isUrl(source)
                && Files.exists(file)
                && Files.exists(Path.of(source))
                && Files.isSameFile(file, Path.of(source));
        if (isSource || file.toString().matches(".*\\.(rdb|aof|manifest)")) {
            throw new IOException("the report is a web page, and " + file + " names a file of data");
        }
    }

    /** A name in double quotes is read as this command prints it, so that any bytes can be given. */
    private static Slice bytesOf(String name) throws IOException {
        if (name.length() < 2 || !name.startsWith("\"") || !name.endsWith("\"")) {
            return Slice.of(name);
        }
        try {
            List<Slice> words = Words.split(Slice.of(name));
            return words.size() == 1 ? words.get(0) : Slice.of(name);
        } catch (IllegalArgumentException e) {
            throw new IOException("--key has " + e.getMessage(), e);
        }
    }

    /** Here {@code --key} names a key of the data, so the private key has only its longer option. */
    static final class Certificates extends CertificateFiles {
        @Option(names = "--cert-key", paramLabel = "FILE", description = KEY_HELP)
        @Nullable
        Path privateKey;

        @Override
        protected @Nullable Path privateKey() {
            return privateKey;
        }
    }
}
