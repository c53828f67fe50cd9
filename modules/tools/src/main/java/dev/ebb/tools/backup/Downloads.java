package dev.ebb.tools.backup;

import dev.ebb.client.Client;
import dev.ebb.client.HostPort;
import dev.ebb.client.NodeDialer;
import dev.ebb.server.host.FileErrors;
import dev.ebb.tools.recovery.StagedFiles;
import dev.ebb.tools.sources.Progress;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Fetches the snapshots of several nodes at once, so that their moments lie close together, and syncs each to its file. */
final class Downloads implements Closeable {
    private static final int MAX_AT_ONCE = 16;

    private final ExecutorService threads = Executors.newFixedThreadPool(MAX_AT_ONCE);
    private final List<Client> clients = new ArrayList<>();
    private final NodeDialer dialer;
    private final StagedFiles files;
    private final Progress progress;
    private boolean isClosed;

    Downloads(NodeDialer dialer, StagedFiles files, Progress progress) {
        this.dialer = dialer;
        this.files = files;
        this.progress = progress;
    }

    /** Returns each node's temporary file, in the nodes' order. It fails as soon as any transfer does. */
    Map<HostPort, Path> fetch(Collection<HostPort> nodes) throws IOException {
        CompletionService<Path> transfers = new ExecutorCompletionService<>(threads);
        List<Future<Path>> started = new ArrayList<>();
        Map<HostPort, Path> fetched = new LinkedHashMap<>();
        for (HostPort node : nodes) {
            Path file = files.add();
            fetched.put(node, file);
            started.add(transfers.submit(() -> fetch(node, file)));
        }
        try {
            for (int ended = 0; ended < started.size(); ended++) {
                transfers.take().get();
            }
        } catch (ExecutionException e) {
            throw new IOException(e.getCause() instanceof IOException cause ? cause.getMessage() : e.getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("the backup was interrupted", e);
        }
        return fetched;
    }

    /** Ends the transfers that are still running. */
    @Override
    public synchronized void close() {
        isClosed = true;
        threads.shutdownNow();
        clients.forEach(Client::close);
    }

    private Path fetch(HostPort node, Path file) throws IOException {
        try (Client client = closeWithThis(dialer.connect(node.toString()));
                FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            SnapshotTransfer.request(client);
            new SnapshotTransfer(node.toString(), client.rawInput(), Channels.newOutputStream(channel), this::report)
                    .receive();
            channel.force(true);
            return file;
        } catch (IOException e) {
            throw FileErrors.explain("can't back up " + node, e);
        }
    }

    private synchronized Client closeWithThis(Client client) {
        clients.add(client);
        if (isClosed) {
            client.close();
        }
        return client;
    }

    private synchronized void report(String step, long done, long total) {
        progress.report(step, done, total);
    }
}
