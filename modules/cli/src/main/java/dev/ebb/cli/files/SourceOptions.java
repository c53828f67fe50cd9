package dev.ebb.cli.files;

import dev.ebb.cli.client.CertificateOptions;
import dev.ebb.client.Remote;
import dev.ebb.client.ServerUrl;
import dev.ebb.tools.sources.DataSet;
import dev.ebb.tools.sources.DataSets;
import dev.ebb.tools.sources.ServerKeys;
import dev.ebb.tools.sources.StopPoint;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Mixin;

/** Turns the word for a source, which is a path or a URL, into its keys. */
public final class SourceOptions {
    @Mixin
    CertificateOptions certificates = new CertificateOptions();

    public DataSet dataSet(String source, StopPoint stop) throws IOException {
        if (!ServerUrl.isUrl(source)) {
            return DataSets.at(Path.of(source), stop);
        }
        if (!stop.equals(StopPoint.END)) {
            throw new IOException("a running server has only the present. For an earlier moment, name its folder");
        }
        return new ServerKeys(remote(source));
    }

    public Remote remote(String url) throws IOException {
        return certificates.remote(url);
    }
}
