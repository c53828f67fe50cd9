package com.example.shop;

import java.time.Duration;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.stereotype.Component;

/** Login codes, each good for five minutes. */
@Component
public class Codes {
    private final StringRedisTemplate redis;

    Codes(StringRedisTemplate redis) {
        this.redis = redis;
    }

    public void issue(String user) {
        redis.opsForValue().set("code:" + user, "1234", Duration.ofMinutes(5));
    }

    public boolean isValid(String user) {
        return redis.hasKey("code:" + user);
    }
}
