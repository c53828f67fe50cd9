package dev.ebb.cli.files;

import dev.ebb.base.bytes.ShellWords;
import dev.ebb.cli.client.CertificateOptions;
import dev.ebb.client.Remote;
import dev.ebb.tools.backup.ServerBackup;
import dev.ebb.tools.backup.VerifiedSnapshot;
import dev.ebb.tools.sources.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "backup",
        description = "Take a verified backup of a running server or cluster: Ebb, Redis or Valkey.",
        footer = "  ebb backup redis://10.0.0.5:6379 --to /var/backups/ebb/monday")
public final class BackupCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "URL",
            description = "redis://[[USER]:PASSWORD@]HOST[:PORT] of the server, or of any node of a cluster.")
    String url = "";

    @Option(
            names = "--to",
            required = true,
            paramLabel = "FOLDER",
            description = "A new or empty folder for the backup.")
    Path target = Path.of("");

    @Mixin
    CertificateOptions certificates = new CertificateOptions();

    @Override
    public Integer call() throws IOException {
        Remote remote = certificates.remote(url);
        Progress progress = new ProgressLines();
        ServerBackup backup = ServerBackup.take(remote, target, progress);
        if (remote.url().database() != null) {
            progress.warn("a backup holds every database, whichever the URL names");
        }
        backup.files().forEach(file -> print(file, progress));
        if (backup.files().stream().allMatch(file -> file.unsupported() == null)) {
            String folder = target.toAbsolutePath().toString();
            if (backup.isSharded()) {
                System.out.println("Put its keys back with: "
                        + ShellWords.join(List.of("ebb", "restore", folder, "--keys", "*", "--into", "URL")));
            } else {
                ServeHint.print(List.of("--dir", folder));
            }
        }
        return ExitCode.OK;
    }

    private static void print(VerifiedSnapshot file, Progress progress) {
        System.out.println("Backed up " + file.node() + " to " + file.file() + ": "
                + (file.unsupported() == null ? file.keys() + " keys in " : "") + file.bytes() + " bytes, as of "
                + Moments.format(file.time()) + ".");
        if (file.unsupported() != null) {
            progress.warn(file.file() + (file.hasChecksum() ? " is whole, by its checksum" : " has arrived to its end")
                    + ", but Ebb cannot load it: " + file.unsupported() + ". Restore it in the server that wrote it");
        }
        if (!file.hasChecksum()) {
            progress.warn(file.node() + " wrote no checksum (rdbchecksum no), so a changed byte could go unnoticed");
        }
    }
}
