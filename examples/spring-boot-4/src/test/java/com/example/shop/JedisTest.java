package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.junit.EmbeddedEbb;
import dev.ebb.junit.WithEbb;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.test.context.TestConstructor;

@WithEbb(directives = "requirepass 'open sesame'")
@SpringBootTest(
        properties = {
            "spring.data.redis.client-type=jedis",
            "spring.data.redis.timeout=1s",
            "spring.data.redis.sentinel.master=production",
            "spring.data.redis.sentinel.nodes=127.0.0.1:1"
        })
@TestConstructor(autowireMode = TestConstructor.AutowireMode.ALL)
record JedisTest(EmbeddedEbb ebb, Prices prices, RedisConnectionFactory connections) {
    @Test
    void aPausedServerTimesOut() {
        assertThat(connections).isInstanceOf(JedisConnectionFactory.class);

        ebb.primary().pause();
        assertThatThrownBy(() -> prices.of("tea")).hasStackTraceContaining("timed out");

        ebb.primary().resume();
        assertThat(prices.of("tea")).isEqualTo("3");
    }
}
