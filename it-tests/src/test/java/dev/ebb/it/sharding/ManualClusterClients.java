package dev.ebb.it.sharding;

import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode.NodeFlag;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.config.ReadMode;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.JedisCluster;

/** The Java examples of docs/cluster-clients.md, word for word. */
final class ManualClusterClients {
    private ManualClusterClients() {}

    @SuppressWarnings("deprecation") // Most applications still have this class, and its successor shares its code.
    static JedisCluster jedis(List<String> nodes) {
        Set<HostAndPort> seeds = nodes.stream().map(HostAndPort::from).collect(Collectors.toSet());
        JedisClientConfig config =
                DefaultJedisClientConfig.builder().socketTimeoutMillis(5000).build();
        return new JedisCluster(seeds, config, 20, Duration.ofSeconds(20));
    }

    static RedisClusterClient lettuce(List<String> nodes) {
        RedisClusterClient client = RedisClusterClient.create(
                nodes.stream().map(node -> RedisURI.create("redis://" + node)).toList());
        client.setOptions(ClusterClientOptions.builder()
                .topologyRefreshOptions(ClusterTopologyRefreshOptions.builder()
                        .enablePeriodicRefresh(Duration.ofSeconds(2))
                        .build())
                .nodeFilter(node -> !node.is(NodeFlag.FAIL))
                .build());
        return client;
    }

    static RedissonClient redisson(List<String> nodes) {
        Config config = new Config();
        config.useClusterServers()
                .setReadMode(ReadMode.MASTER)
                .setScanInterval(1000)
                .setRetryAttempts(10)
                .setNodeAddresses(nodes.stream().map(node -> "redis://" + node).toList());
        return Redisson.create(config);
    }
}
