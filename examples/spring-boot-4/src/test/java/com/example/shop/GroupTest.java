package com.example.shop;

import static org.awaitility.Awaitility.await;

import dev.ebb.junit.EmbeddedEbb;
import dev.ebb.junit.WithEbb;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
@WithEbb(members = 3, directives = "requirepass sesame")
class GroupTest {
    @Autowired
    Codes codes;

    @Test
    void aCodeSurvivesACrashOfTheLeader(EmbeddedEbb ebb) {
        codes.issue("ann");
        ebb.primary().crash();
        await().ignoreExceptions().until(() -> codes.isValid("ann"));
    }
}
