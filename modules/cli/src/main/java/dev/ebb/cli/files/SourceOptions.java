package dev.ebb.cli.files;

import dev.ebb.cli.client.CertificateOptions;
import dev.ebb.client.ServerUrl;
import dev.ebb.tools.sources.DataSet;
import dev.ebb.tools.sources.DataSets;
import dev.ebb.tools.sources.ServerKeys;
import dev.ebb.tools.sources.StopPoint;
import java.io.IOException;
import java.nio.file.Path;

/** Turns the word for a source, which is a path or a URL, into its keys. */
public final class SourceOptions extends CertificateOptions {
    public DataSet dataSet(String source, StopPoint stop) throws IOException {
        // If --key is a slip for --keys, ignoring it would select every key.
        requireCertificateForKey();
        if (!ServerUrl.isUrl(source)) {
            return DataSets.at(Path.of(source), stop);
        }
        if (!stop.equals(StopPoint.END)) {
            throw new IOException("a running server has only the present. For an earlier moment, name its folder");
        }
        return new ServerKeys(remote(source));
    }
}
