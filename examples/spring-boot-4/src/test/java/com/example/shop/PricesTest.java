package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.junit.EmbeddedEbb;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.annotation.DirtiesContext;

@ShopTest
class PricesTest {
    @Autowired
    Prices prices;

    @Autowired
    EmbeddedEbb autowired;

    @RepeatedTest(2)
    void everyTestFindsThePricesOfTheStart() {
        assertThat(prices.of("tea")).isEqualTo("3");
        prices.raise("tea");
        prices.raise("cake");
        assertThat(prices.of("cake")).isEqualTo("1");
    }

    @Test
    @DirtiesContext(methodMode = DirtiesContext.MethodMode.BEFORE_METHOD)
    void aNewContextHasNewServers(EmbeddedEbb ebb) {
        assertThat(ebb).isSameAs(autowired);
        assertThat(prices.of("tea")).isEqualTo("3");
    }

    @Nested
    class AfterACrash {
        @RepeatedTest(2)
        void theNextTestFindsAWorkingApplication(EmbeddedEbb ebb, @Autowired EmbeddedEbb same) {
            assertThat(ebb).isSameAs(autowired).isSameAs(same);
            assertThat(prices.of("tea")).isEqualTo("3");
            ebb.primary().crash();
        }
    }
}
