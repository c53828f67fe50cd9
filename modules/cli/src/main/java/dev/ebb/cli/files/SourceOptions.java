package dev.ebb.cli.files;

import dev.ebb.cli.client.CertificateFiles;
import dev.ebb.client.ServerUrl;
import dev.ebb.tools.sources.DataSet;
import dev.ebb.tools.sources.DataSets;
import dev.ebb.tools.sources.ServerKeys;
import dev.ebb.tools.sources.StopPoint;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Turns the word for a source, which is a path or a URL, into its keys. */
public final class SourceOptions extends CertificateFiles {
    /** In a tool that works on data, {@code --key} would mean a key of that data. */
    @Option(
            names = "--cert-key",
            paramLabel = "FILE",
            description = "The private key of --cert (default: the one in that file).")
    @Nullable
    Path key;

    public SourceOptions() {
        super("--cert-key");
    }

    public DataSet dataSet(String source, StopPoint stop) throws IOException {
        if (!ServerUrl.isUrl(source)) {
            return DataSets.at(Path.of(source), stop);
        }
        if (!stop.equals(StopPoint.END)) {
            throw new IOException("a running server has only the present. For an earlier moment, name its folder");
        }
        return new ServerKeys(remote(source));
    }

    @Override
    protected @Nullable Path privateKey() {
        return key;
    }
}
