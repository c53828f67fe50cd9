package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.RepeatedTest;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;

@ShopTest
class OrderListenerTest {
    @TestConfiguration
    static class Kitchen {
        final BlockingQueue<String> orders = new LinkedBlockingQueue<>();

        @Bean(initMethod = "start")
        StreamMessageListenerContainer<?, ?> listener(RedisConnectionFactory connections, StringRedisTemplate redis) {
            redis.opsForStream().createGroup("orders", "kitchen");
            var container = StreamMessageListenerContainer.create(connections);
            container.receive(
                    Consumer.from("kitchen", "cook"),
                    StreamOffset.create("orders", ReadOffset.lastConsumed()),
                    order -> orders.add(order.getValue().get("item")));
            return container;
        }
    }

    @RepeatedTest(3)
    void theListenerOutlastsEachTest(@Autowired StringRedisTemplate redis, @Autowired Kitchen kitchen)
            throws InterruptedException {
        assertThat(redis.opsForStream().size("orders")).isZero();
        redis.opsForStream().add("orders", Map.of("item", "tea"));
        assertThat(kitchen.orders.poll(30, TimeUnit.SECONDS)).isEqualTo("tea");
    }
}
