package dev.ebb.it.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.client.Client;
import dev.ebb.it.harness.Certificates;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.junit.EmbeddedEbb;
import io.netty.channel.epoll.Epoll;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.slf4j.Logger;

/** The jars that users get. All other tests run on the modules that are packed into them. */
@EnabledIfSystemProperty(named = "ebb.version", matches = ".+", disabledReason = "Only Maven builds the shaded jars")
class ShadedJarsIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void theyHoldNothingUnderALibrarysOwnName() throws IOException {
        List<String> files = filesIn(jarOf("junit"));
        List<String> clusterFiles = filesIn(jarOf("junit-cluster"));

        assertThat(Stream.concat(files.stream(), clusterFiles.stream()))
                .allMatch(name -> name.matches("dev/ebb/.*|META-INF/(MANIFEST.MF|LICENSE.*|spring.factories"
                        + "|maven/dev.ebb/.*|native/libdev_ebb_shaded_.*|services/(dev.ebb|org.apache.ratis)\\..*)"));
        assertThat(clusterFiles.stream().filter(name -> name.endsWith(".class")))
                .isNotEmpty()
                .allMatch(name -> name.matches("dev/ebb/(consensus|sharding)/.*"));
    }

    @Test
    @ResourceLock(Processes.DEFAULT_PORTS)
    void everyLibraryWorksUnderItsNewName() {
        Certificates certificates = new Certificates(processes).issue("node");
        certificates.openssl("pkcs8 -topk8 -in node.key -out locked.key -passout pass:sesame");
        String classPath = Stream.of(jarOf("junit").toString(), homeOf(Logger.class), homeOf(User.class))
                .collect(Collectors.joining(File.pathSeparator));

        Outcome outcome = processes.run(Programs.command(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classPath,
                User.class.getName(),
                certificates.path("node.crt"),
                certificates.path("locked.key"),
                Integer.toString(processes.freePort())));

        assertThat(outcome.status()).as(outcome.err()).isZero();
        assertThat(outcome.out()).contains("packed", "need the artifact dev.ebb:ebb-junit-cluster");
        assertThat(outcome.out().contains("multiplexing_api:epoll")).isEqualTo(Epoll.isAvailable());
    }

    /** It runs with nothing but ebb-junit and SLF4J's API, and uses each library that is shaded. */
    static final class User {
        public static void main(String[] arguments) throws IOException {
            try (EmbeddedEbb ebb = EmbeddedEbb.start(
                            "tls-cert-file " + arguments[0],
                            "tls-key-file " + arguments[1],
                            "tls-key-file-pass sesame",
                            "tls-port " + arguments[2],
                            "tls-auth-clients no");
                    Client client =
                            Client.connect(ebb.primary().host(), ebb.primary().port(), Duration.ofMinutes(1))) {
                client.call("SET", "compressible", "x".repeat(1000));
                client.call("PFADD", "visitors", "ann");
                for (String compression : List.of("yes", "lz4")) {
                    client.call("CONFIG", "SET", "rdbcompression", compression);
                    client.call("SAVE");
                }
                System.out.println(client.call("EVAL", "return cmsgpack.unpack(cmsgpack.pack('packed'))", "0")
                        .text());
                System.out.println(client.call("DIGEST", "compressible").text());
                System.out.println(client.call("INFO", "everything").text());
            }
            try {
                EmbeddedEbb.startGroup(3).close();
            } catch (IllegalStateException e) {
                System.out.println(e.getMessage());
            }
        }
    }

    private static Path jarOf(String module) {
        String name = "ebb-" + module + "-" + System.getProperty("ebb.version") + ".jar";
        return Path.of(System.getProperty("ebb.checkout"), "modules", "shaded", module, "target", name);
    }

    private static List<String> filesIn(Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            return zip.stream()
                    .filter(entry -> !entry.isDirectory())
                    .map(ZipEntry::getName)
                    .toList();
        }
    }

    private static String homeOf(Class<?> type) {
        return Path.of(URI.create(
                        type.getProtectionDomain().getCodeSource().getLocation().toString()))
                .toString();
    }
}
