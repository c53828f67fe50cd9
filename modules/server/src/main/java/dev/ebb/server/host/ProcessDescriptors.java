package dev.ebb.server.host;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.util.Optional;

/** Reads {@code /proc} on Linux, because the JDK's management classes, which serve elsewhere, are slow to load. */
final class ProcessDescriptors implements Descriptors {
    @Override
    public long limit() {
        return ProcessUsage.descriptorLimit()
                .or(() -> unix().map(system -> system.getMaxFileDescriptorCount()))
                .filter(limit -> limit > 0)
                .orElse(Long.MAX_VALUE);
    }

    @Override
    public long inUse() {
        String[] open = new File("/proc/self/fd").list();
        return open != null
                ? open.length
                : unix().map(system -> system.getOpenFileDescriptorCount()).orElse(0L);
    }

    private static Optional<UnixOperatingSystemMXBean> unix() {
        return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean system
                ? Optional.of(system)
                : Optional.empty();
    }
}
