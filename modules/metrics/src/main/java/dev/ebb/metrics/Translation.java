package dev.ebb.metrics;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** INFO's fields as metrics, with redis_exporter's names and labels. */
final class Translation {
    private static final String COUNTER_SUFFIX = "_total";
    private static final List<String> INSTANCE_LABELS = List.of(
            "ebb_version",
            "maxmemory_policy",
            "os",
            "process_id",
            "redis_mode",
            "redis_version",
            "role",
            "run_id",
            "tcp_port");

    /** Two replicas behind one address have the same labels, and then the later counts. */
    private final Map<Metric, Map<Labels, Double>> series = new LinkedHashMap<>();

    Translation(Map<String, String> info) {
        add(new Metric("redis_up", "process_id"), Labels.EMPTY, 1);
        add(new Metric("redis_instance_info", "role"), labels(info, INSTANCE_LABELS), 1);
        add(new Metric("redis_start_time_seconds", "server_start_time"), Labels.EMPTY, info);
        Metric.PLAIN.forEach(metric -> add(metric, Labels.EMPTY, info));
        Metric.OF_LINK.forEach(metric -> add(metric, labels(info, List.of("master_host", "master_port")), info));
        if (info.containsKey("shard_number")) {
            addShard(info);
        }
        // An empty server still has a database, whose graph should show 0.
        addGroup("db0", "keys=0,expires=0");
        info.forEach(this::addGroup);
    }

    MetricSnapshots metrics() {
        return new MetricSnapshots(series.entrySet().stream()
                .map(family -> snapshot(family.getKey(), family.getValue()))
                .toList());
    }

    private void addGroup(String name, String value) {
        String subject = name.replaceFirst("^(cmdstat|errorstat|latency_percentiles_usec)_", "");
        if (name.matches("db\\d+")) {
            addAll(Metric.OF_DATABASE, Labels.of("db", name), value);
        } else if (name.startsWith("cmdstat_")) {
            addAll(Metric.OF_COMMAND, Labels.of("cmd", subject), value);
        } else if (name.startsWith("errorstat_")) {
            addAll(Metric.OF_ERROR, Labels.of("err", subject), value);
        } else if (name.startsWith("latency_percentiles_usec_")) {
            parts(value)
                    .forEach((percentile, micros) -> add(
                            new Metric("redis_latency_percentiles_usec", "latency_percentiles_usec"),
                            Labels.of("cmd", subject, "quantile", percentile.substring(1)),
                            Double.parseDouble(micros)));
        } else if (name.matches("slave\\d+")) {
            Map<String, String> replica = parts(value);
            addAll(
                    Metric.OF_REPLICA,
                    Labels.of(
                            "slave_ip",
                            replica.getOrDefault("ip", ""),
                            "slave_port",
                            replica.getOrDefault("port", ""),
                            "slave_state",
                            replica.getOrDefault("state", "")),
                    value);
        } else if (name.matches("consensus_member\\d+")) {
            addMember(value);
        } else if (name.equals("consensus_differing_settings") && !value.isEmpty()) {
            Stream.of(value.split(","))
                    .forEach(directive -> add(
                            new Metric("ebb_consensus_differing_setting", name), Labels.of("directive", directive), 1));
        }
    }

    private void addShard(Map<String, String> info) {
        UnaryOperator<String> field = name -> info.getOrDefault(name, "");
        Metric.OF_SHARD.forEach(metric -> add(metric, Labels.of("shard", field.apply("shard_number")), info));
        String phase = field.apply("shard_move_phase");
        add(
                new Metric("ebb_shard_move_running", "shard_move_phase"),
                Labels.of("phase", phase, "from", field.apply("shard_move_from"), "to", field.apply("shard_move_to")),
                phase.equals("none") ? 0 : 1);
    }

    private void addMember(String value) {
        Map<String, String> parts = parts(value);
        Labels member = Labels.of("member", parts.getOrDefault("name", ""));
        addAll(Metric.OF_MEMBER, member, value);
        add(
                new Metric("ebb_consensus_member_info", "consensus_memberN"),
                member.merge(labels(parts, List.of("role", "state"))),
                1);
    }

    private void addAll(List<Metric> metrics, Labels labels, String value) {
        Map<String, String> parts = parts(value);
        metrics.forEach(metric -> add(metric, labels, parts));
    }

    private void add(Metric metric, Labels labels, Map<String, String> fields) {
        String text = fields.get(metric.field());
        if (text != null) {
            add(metric, labels, metric.valueOf(text));
        }
    }

    private void add(Metric metric, Labels labels, double value) {
        series.computeIfAbsent(metric, absent -> new HashMap<>()).put(labels, value);
    }

    private static Labels labels(Map<String, String> fields, List<String> names) {
        return Labels.of(
                names, names.stream().map(name -> fields.getOrDefault(name, "")).toList());
    }

    private static Map<String, String> parts(String value) {
        return Stream.of(value.split(","))
                .map(part -> part.split("=", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (first, second) -> second));
    }

    private static MetricSnapshot snapshot(Metric metric, Map<Labels, Double> points) {
        String help = "From " + metric.field() + " in INFO.";
        if (metric.name().endsWith(COUNTER_SUFFIX)) {
            CounterSnapshot.Builder counter = CounterSnapshot.builder()
                    .name(metric.name().replaceFirst(COUNTER_SUFFIX + "$", ""))
                    .help(help);
            points.forEach((labels, value) ->
                    counter.dataPoint(new CounterSnapshot.CounterDataPointSnapshot(value, labels, null, 0)));
            return counter.build();
        }
        GaugeSnapshot.Builder gauge =
                GaugeSnapshot.builder().name(metric.name()).help(help);
        points.forEach(
                (labels, value) -> gauge.dataPoint(new GaugeSnapshot.GaugeDataPointSnapshot(value, labels, null)));
        return gauge.build();
    }
}
