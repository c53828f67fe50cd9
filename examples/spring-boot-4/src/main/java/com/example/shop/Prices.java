package com.example.shop;

import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.stereotype.Component;

/** The price list, which is filled when the application starts. */
@Component
public class Prices implements ApplicationRunner {
    private final StringRedisTemplate redis;

    Prices(StringRedisTemplate redis) {
        this.redis = redis;
    }

    @Override
    public void run(ApplicationArguments arguments) {
        redis.opsForValue().set("price:tea", "3");
    }

    public String of(String item) {
        return redis.opsForValue().get("price:" + item);
    }

    public void raise(String item) {
        redis.opsForValue().increment("price:" + item);
    }
}
