package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.junit.EmbeddedEbb;
import dev.ebb.junit.WithEbb;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
@WithEbb
class CodesTest {
    @Autowired
    Codes codes;

    @Test
    void aCodeExpires(EmbeddedEbb ebb) {
        codes.issue("ann");
        assertThat(codes.isValid("ann")).isTrue();

        ebb.advanceClock(Duration.ofMinutes(6));
        assertThat(codes.isValid("ann")).isFalse();
    }
}
