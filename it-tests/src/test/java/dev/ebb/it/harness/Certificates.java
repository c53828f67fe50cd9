package dev.ebb.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;

/** An authority and the certificates that it signs, made by openssl for one test. */
public final class Certificates {
    private static final String CURVE = "ec -pkeyopt ec_paramgen_curve:prime256v1";

    private final Processes processes;
    private final Path folder;

    public Certificates(Processes processes) {
        this.processes = processes;
        folder = processes.newFolder();
        openssl("req -x509 -nodes -newkey " + CURVE + " -subj /CN=authority -keyout ca.key -out ca.crt");
    }

    /** Makes {@code name.crt} and {@code name.key}, for loopback. */
    public Certificates issue(String name) {
        return issue(name, CURVE);
    }

    public Certificates issue(String name, String keyType) {
        return issueWith(name, "-newkey " + keyType);
    }

    /** @param use an extension that limits what the certificate is for, as openssl writes it */
    public Certificates issueFor(String name, String use) {
        return issueWith(name, "-newkey " + CURVE + " -addext " + use);
    }

    private Certificates issueWith(String name, String options) {
        openssl("req -x509 -nodes " + options + " -subj /CN=" + name + " -CA ca.crt -CAkey ca.key"
                + " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
                + " -keyout " + name + ".key -out " + name + ".crt");
        return this;
    }

    public Path file(String name) {
        return folder.resolve(name);
    }

    public String path(String name) {
        return file(name).toString();
    }

    /** Runs it in the folder of the files. */
    public void openssl(String arguments) {
        List<String> command = Programs.command(Programs.onPath("openssl"), arguments.split(" "));
        Outcome outcome = processes
                .spawn(new ProcessBuilder(command).directory(folder.toFile()))
                .finish();
        assertThat(outcome.status()).as(outcome.err()).isZero();
    }
}
