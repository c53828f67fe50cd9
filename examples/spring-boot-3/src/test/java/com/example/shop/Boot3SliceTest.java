package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.junit.WithEbb;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.data.redis.DataRedisTest;
import org.springframework.data.redis.core.StringRedisTemplate;

@DataRedisTest
@WithEbb
class Boot3SliceTest {
    @Test
    void aSliceHasServersToo(@Autowired StringRedisTemplate redis) {
        assertThat(redis.opsForValue().increment("visits")).isOne();
    }
}
