package dev.ebb.it;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.ArchRule;
import dev.ebb.base.bytes.ByteSink;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** A module may use those named here, and whatever they may use. */
    private static final Map<String, List<String>> USES = Map.ofEntries(
            Map.entry("base", List.of()),
            Map.entry("resp", List.of("base")),
            Map.entry("keyspace", List.of("resp")),
            Map.entry("rdb", List.of("keyspace")),
            Map.entry("commands", List.of("rdb")),
            Map.entry("scripting", List.of("commands")),
            Map.entry("aof", List.of("rdb")),
            Map.entry("replication", List.of("rdb")),
            Map.entry("server", List.of("scripting", "aof", "replication")),
            Map.entry("client", List.of("resp")),
            Map.entry("lab", List.of("client")),
            Map.entry("junit", List.of("server", "lab")),
            Map.entry("consensus", List.of("server")),
            Map.entry("sharding", List.of("consensus")),
            Map.entry("metrics", List.of("server")),
            Map.entry("tools", List.of("sharding", "client")),
            Map.entry("cli", List.of("metrics", "tools", "lab")));

    private static final List<String> SIMULATED = List.of("rdb", "aof", "replication");
    private static final List<String> BELOW_SERVER =
            List.of("base", "resp", "keyspace", "rdb", "commands", "scripting", "aof", "replication");

    private static final DescribedPredicate<JavaAccess<?>> DISK = members(
            "the disk",
            "java.io.(File|File(In|Out)putStream|FileReader|FileWriter|RandomAccessFile)#.*",
            "java.nio.file.(Files|FileSystems)#.*",
            "java.nio.channels.\\w*FileChannel#.*");
    private static final DescribedPredicate<JavaAccess<?>> NETWORK = members(
            "the network",
            "java.net.(\\w*Socket|URL|http.*)#.*",
            "java.net.InetAddress#get(ByName|AllByName|LocalHost).*",
            "java.nio.channels.(\\w*(Socket|Datagram)Channel|Selector)#.*",
            "io.netty.*");
    private static final DescribedPredicate<JavaAccess<?>> THREADS = members(
            "threads and processes",
            "java.lang.Thread#(<init>|start|sleep).*",
            "java.lang.ProcessBuilder#.*",
            "java.util.Timer#.*",
            "java.util.concurrent.(Executors|ForkJoinPool|\\w*ThreadPoolExecutor)#.*",
            "java.util.concurrent.CompletableFuture#\\w+Async\\((?!.*Executor).*",
            "java.util.*#parallel\\w*\\(.*");
    private static final DescribedPredicate<JavaAccess<?>> WALL_CLOCK =
            members("the wall clock", "java.lang.System#currentTimeMillis.*", "java.time.\\w+#now\\(\\)");
    private static final DescribedPredicate<JavaAccess<?>> UNSEEDED_RANDOMNESS = members(
            "unseeded randomness",
            "java.util.\\w*Random#<init>\\(\\)",
            "(java.util.concurrent.ThreadLocalRandom|java.security.SecureRandom)#.*",
            "java.lang.Math#random.*",
            "java.util.UUID#randomUUID.*");

    private static final ArchRule NO_STATIC_STATE = fields().that()
            .areStatic()
            .and()
            .doNotHaveModifier(JavaModifier.SYNTHETIC)
            .should()
            .beFinal()
            .andShould()
            .notHaveRawType(resideInAPackage("java.util.concurrent.atomic")
                    .or(assignableTo(ThreadLocal.class))
                    .or(assignableTo(ByteSink.class))
                    .or(nameMatching("java.lang.StringBuilder|java.util.*(ArrayList|ArrayDeque|HashMap|HashSet)")))
            .because("several servers run in one JVM");

    private static final Pattern TEST_CODE = Pattern.compile(".*(/test(-classes)?|-tests\\.jar!)/dev/ebb/.*");
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(location -> !location.matches(TEST_CODE))
            .importPackages("dev.ebb");

    @Test
    void everyClassBelongsToAKnownModule() {
        classes().should().resideInAnyPackage(packagesOf(USES.keySet())).check(PRODUCT);
    }

    @Test
    void aModuleUsesOnlyTheModulesBelowIt() {
        for (String module : USES.keySet()) {
            String[] allowed = packagesOf(withAllBelow(module).toList());
            noClasses()
                    .that()
                    .resideInAnyPackage(packagesOf(List.of(module)))
                    .should()
                    .dependOnClassesThat(resideInAPackage("dev.ebb..").and(resideOutsideOfPackages(allowed)))
                    .check(PRODUCT);
        }
    }

    @Test
    void theEmbeddedApiShowsNoInternalType() {
        assertThat(PRODUCT.that(resideInAPackage("dev.ebb.junit..")).stream()
                        .flatMap(type -> type.getMembers().stream())
                        .filter(member -> Stream.of(member, member.getOwner())
                                .allMatch(each -> each.getModifiers().contains(JavaModifier.PUBLIC)))
                        .flatMap(member -> member.getAllInvolvedRawTypes().stream())
                        .map(type -> type.getPackageName()))
                .contains("dev.ebb.junit")
                .allMatch(name -> name.equals("dev.ebb.junit") || name.startsWith("java."));
    }

    @Test
    void onlyTheExtensionNeedsJunit() {
        noClasses()
                .that()
                .haveNameNotMatching("dev.ebb.junit.(WithEbb|EbbExtension|EbbTestListener|SpringBridge)")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.junit..")
                .check(PRODUCT);
    }

    @Test
    void onlyWhatASpringTestLoadsNeedsSpring() {
        noClasses()
                .that()
                .haveNameNotMatching("dev.ebb.junit.(Spring|EbbContextCustomizerFactory|EbbTestListener).*")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.springframework..")
                .check(PRODUCT);
    }

    @Test
    void noTwoClassesShareAName() {
        assertThat(PRODUCT.stream()
                        .filter(type -> type.isTopLevelClass())
                        .map(type -> type.getSimpleName())
                        .filter(name -> !name.equals("package-info")))
                .isNotEmpty()
                .doesNotHaveDuplicates();
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.ebb.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void modulesBelowTheServerReachTheOutsideOnlyThroughInterfaces() {
        forbid(BELOW_SERVER, DISK.or(NETWORK).or(THREADS).or(WALL_CLOCK));
    }

    @Test
    void modulesThatASimulationDrivesAreGivenTheirRandomness() {
        forbid(SIMULATED, UNSEEDED_RANDOMNESS);
    }

    @Test
    void noStateIsStatic() {
        NO_STATIC_STATE.check(PRODUCT);
    }

    @Test
    void theRulesCatchAnOffender() {
        JavaClasses offender = new ClassFileImporter().importClasses(Offender.class);

        assertThat(List.of(DISK, NETWORK, THREADS, WALL_CLOCK, UNSEEDED_RANDOMNESS))
                .allMatch(forbidden -> noClasses()
                        .should()
                        .accessTargetWhere(forbidden)
                        .evaluate(offender)
                        .hasViolation());
        assertThat(NO_STATIC_STATE.evaluate(offender).getFailureReport().toString())
                .contains("Offender.lastMs", "Offender.CALLS");
    }

    private static void forbid(List<String> modules, DescribedPredicate<JavaAccess<?>> forbidden) {
        noClasses()
                .that()
                .resideInAnyPackage(packagesOf(modules))
                .should()
                .accessTargetWhere(forbidden)
                .check(PRODUCT);
    }

    /** Uses of members, each given as a pattern for {@code class#member(parameters)}. */
    private static DescribedPredicate<JavaAccess<?>> members(String what, String... patterns) {
        Pattern any = Pattern.compile(String.join("|", patterns).replace("#", "\\."));
        return DescribedPredicate.describe(
                "it reaches " + what,
                access -> any.matcher(access.getTarget().getFullName()).matches());
    }

    private static Stream<String> withAllBelow(String module) {
        return Stream.concat(Stream.of(module), USES.get(module).stream().flatMap(ArchitectureTest::withAllBelow));
    }

    private static String[] packagesOf(Collection<String> modules) {
        return modules.stream().map(module -> "dev.ebb." + module + "..").toArray(String[]::new);
    }

    /** Read by the rules, never run. */
    static final class Offender {
        static final AtomicLong CALLS = new AtomicLong();
        static long lastMs;

        void offend() throws IOException {
            lastMs = System.currentTimeMillis();
            CALLS.addAndGet(new Random().nextInt());
            Files.delete(Path.of("file"));
            new Socket().close();
            new Thread().start();
        }
    }
}
