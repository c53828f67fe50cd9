package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.junit.EmbeddedEbb;
import dev.ebb.junit.WithEbb;
import java.util.List;
import org.junit.jupiter.api.RepeatedTest;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
@WithEbb(shards = 2)
class ShardsTest {
    @RepeatedTest(2)
    void everyShardIsPutBackAfterATest(@Autowired Prices prices, EmbeddedEbb ebb) {
        assertThat(ebb.primaryOf("price:tea")).isNotSameAs(ebb.primaryOf("price:cake"));
        prices.raise("tea");
        prices.raise("cake");
        assertThat(List.of(prices.of("tea"), prices.of("cake"))).containsExactly("4", "1");
    }
}
