package dev.ebb.server.warmup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ebb.base.io.Disk;
import dev.ebb.base.settings.Thresholds;
import dev.ebb.server.ThrowawayServer;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WarmUpTest {
    private static final long STEP_NANOS = 1_000_000;

    private final Throwaway.Factory real = ThrowawayServer.factory();
    private final List<InetSocketAddress> openPorts = new CopyOnWriteArrayList<>();
    private BooleanSupplier idle = () -> true;
    private Supplier<Optional<String>> shortage = Optional::empty;
    private int startsThatSucceed = Integer.MAX_VALUE;
    private long stepNanos = STEP_NANOS;
    private long nanos;
    private int started;
    private int running;
    private int sleeps;
    private int collections;

    @AfterEach
    void nothingIsLeftOpen() {
        assertThat(running).isZero();
        assertThat(openPorts).isEmpty();
    }

    @Test
    void itEndsOnceTheCompilerHasSettled() throws IOException {
        stepNanos = WarmUp.MAX_NANOS / 30_000;

        assertThat(warmUp().run()).isEqualTo(WarmUp.MIN_ROUNDS);
        assertThat(started).isEqualTo(3);
        assertThat(collections).isOne();
    }

    @Test
    void theWorkSucceedsWithAnAofToo() throws IOException {
        try (var rehearsal = new Rehearsal(this::start, limitedTo(20_000))) {
            Rehearsal.Rounds rounds = rehearsal.begin(true);
            rounds.playNext();
            rounds.playNext();
            assertThat(running).isEqualTo(3);
        }
    }

    @Test
    void nothingStartsWhileTheServerIsBusy() {
        idle = () -> sleeps == 1000;
        shortage = () -> Optional.of("heap");

        assertThatThrownBy(warmUp()::run).hasMessage("the process is short of heap");
        assertThat(sleeps).isEqualTo(1000);
        assertThat(started).isZero();
    }

    @Test
    void aServerThatBecomesBusyHasEverythingBackUntilItIsIdleAgain() {
        stepNanos = 50 * STEP_NANOS;
        idle = () -> running == 0;

        assertThatThrownBy(warmUp()::run).hasMessage("the server is too busy");
        assertThat(started).isEqualTo(WarmUp.MAX_ATTEMPTS);
        assertThat(collections).isZero();
    }

    @Test
    void aStrayRequestOnlyPausesIt() {
        stepNanos = 50 * STEP_NANOS;
        AtomicInteger looks = new AtomicInteger();
        idle = () -> running == 0 || looks.incrementAndGet() % 3 == 0;
        shortage = () -> looks.get() > 30 ? Optional.of("heap") : Optional.empty();

        assertThatThrownBy(warmUp()::run).hasMessage("the process is short of heap");
        assertThat(started).isEqualTo(3);
        assertThat(sleeps).isGreaterThan(20);
    }

    @Test
    void oneRequestMeansThatTheServerIsNotIdle() {
        AtomicLong receivedBytes = new AtomicLong();
        ExecutorService loop = Executors.newSingleThreadExecutor();
        try {
            Leeway leeway = new ProcessLeeway(loop, () -> false, receivedBytes::get);
            await().until(leeway::isIdle);

            await().during(Duration.ofMillis(200)).until(() -> receivedBytes.incrementAndGet() > 0 && !leeway.isIdle());
            await().until(leeway::isIdle);
        } finally {
            loop.shutdown();
        }
    }

    @Test
    void aThrowawayReplicaThatLosesItsLinkEndsIt() throws IOException {
        Throwaway.Factory servers = (arguments, disk, thresholds) ->
                start(arguments, arguments.contains("--masterauth") ? fullOnceThePortIsClosed(disk) : disk, thresholds);

        try (var rehearsal = new Rehearsal(servers, limitedTo(20_000))) {
            assertThatThrownBy(rehearsal.begin(false)::playNext).hasMessage("a throwaway replica has lost its link");
        }
    }

    @Test
    void aShortageOnTheWayEndsIt() {
        shortage = () -> running == 3 ? Optional.of("descriptors") : Optional.empty();

        assertThatThrownBy(warmUp()::run).hasMessage("the process is short of descriptors");
        assertThat(started).isEqualTo(3);
    }

    @Test
    void itsTimeIsLimited() {
        stepNanos = WarmUp.MAX_NANOS / 10;

        assertThatThrownBy(warmUp()::run).hasMessage("its time is up after 0 rounds");
    }

    @Test
    void aServerThatFailsToStartTakesTheOthersWithIt() {
        startsThatSucceed = 2;

        assertThatThrownBy(warmUp()::run).hasMessageContaining("a throwaway server does not start");
        assertThat(started).isEqualTo(2);
    }

    @Test
    void aPortIsClosedOnceItsClientHasConnected() throws IOException {
        List<InetSocketAddress> ports = new ArrayList<>();
        try (var server = new PrivateServer(this::start, "secret", "--hz 10")) {
            server.admit(address -> {
                ports.add(address);
                try (var own = new RehearsalClient(address)) {
                    own.call("RESET");
                }
            });

            assertThat(ports.get(0).getAddress().isLoopbackAddress()).isTrue();
            assertThatThrownBy(() -> new RehearsalClient(ports.get(0))).isInstanceOf(ConnectException.class);
        }
    }

    @Test
    void anotherClientThatComesMeanwhileIsNeverLetIn() throws IOException {
        List<RehearsalClient> clients = new ArrayList<>();
        try (var server = new PrivateServer(this::start, "secret", "--hz 10")) {
            server.connect().call("SET key value");
            PrivateServer.Visit twoClients = address -> {
                while (clients.size() < 2) {
                    clients.add(new RehearsalClient(address));
                    assertThatThrownBy(() -> clients.get(clients.size() - 1).call("GET key"))
                            .hasMessageContaining("NOAUTH");
                }
            };

            assertThatThrownBy(() -> server.admit(twoClients)).hasMessageContaining("another program has connected");
            for (RehearsalClient client : clients) {
                try (client) {
                    assertThatThrownBy(() -> client.call("GET key")).hasMessageContaining("NOAUTH");
                }
            }
        }
    }

    private Disk fullOnceThePortIsClosed(Disk disk) {
        InvocationHandler calls = (proxy, method, arguments) -> {
            if (method.getName().equals("create")) {
                await().until(openPorts::isEmpty);
                throw new IOException("no space left");
            }
            return method.invoke(disk, arguments);
        };
        return (Disk) Proxy.newProxyInstance(Disk.class.getClassLoader(), new Class<?>[] {Disk.class}, calls);
    }

    /** Makes a rehearsal that waits for ever fail. */
    private static Rehearsal.Permission limitedTo(int steps) {
        AtomicInteger taken = new AtomicInteger();
        return () -> assertThat(taken.incrementAndGet()).isLessThan(steps);
    }

    private WarmUp warmUp() {
        Leeway leeway = new Leeway() {
            @Override
            public boolean isIdle() {
                return idle.getAsBoolean();
            }

            @Override
            public Optional<String> shortage() {
                return shortage.get();
            }

            @Override
            public long compilingMs() {
                return 0;
            }

            @Override
            public void collectGarbage() {
                collections++;
            }
        };
        return new WarmUp(this::start, false, leeway, () -> nanos += stepNanos, sleepNanos -> sleeps++);
    }

    private Throwaway start(List<String> arguments, Disk disk, Thresholds thresholds) throws IOException {
        Throwaway server = real.start(started < startsThatSucceed ? arguments : List.of("--hz", "x"), disk, thresholds);
        started++;
        running++;
        return new Throwaway() {
            @Override
            public InetSocketAddress openPort() throws IOException {
                openPorts.add(server.openPort());
                return openPorts.get(0);
            }

            @Override
            public void closePort() throws IOException {
                server.closePort();
                openPorts.clear();
            }

            @Override
            public void close() {
                server.close();
                running--;
            }
        };
    }
}
