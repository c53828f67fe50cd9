package dev.ebb.rdb;

import java.nio.file.Path;
import java.util.Map;

/**
 * Where a snapshot goes.
 *
 * @param aux fields for its header, beside those that every snapshot has
 * @param durable false for a file that is only passed on, which needs no fsync and is written in place
 */
public record SnapshotFile(Path path, Map<String, String> aux, boolean durable) {}
