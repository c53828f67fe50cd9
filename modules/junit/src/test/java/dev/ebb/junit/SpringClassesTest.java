package dev.ebb.junit;

import static dev.ebb.junit.Calls.call;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestClassOrder;
import org.junit.jupiter.api.TestMethodOrder;
import org.springframework.context.ApplicationContext;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

/** When a class's context is loaded, and what one class leaves to the next. Only the inner classes run with Spring. */
@TestClassOrder(ClassOrderer.OrderAnnotation.class)
class SpringClassesTest {
    private static boolean isDatabaseUp;

    static class NeedsDatabase {
        NeedsDatabase() {
            assertThat(isDatabaseUp).isTrue();
        }
    }

    static class NeedsNothing {}

    @Nested
    @Order(1)
    @WithEbb
    @SpringJUnitConfig(NeedsDatabase.class)
    class StartingADatabaseFirst {
        @BeforeAll
        static void startDatabase() {
            isDatabaseUp = true;
        }

        @Test
        void theApplicationStartsAfterIt(ApplicationContext context) {
            assertThat(context.getBeansOfType(NeedsDatabase.class)).hasSize(1);
        }

        @AfterAll
        static void leaveAKey(EmbeddedEbb ebb) throws IOException {
            call(ebb.primary(), "SET", "left", "by @AfterAll");
        }
    }

    @Nested
    @Order(2)
    @WithEbb
    @SpringJUnitConfig(NeedsDatabase.class)
    class AfterAClassThatWroteInAfterAll {
        @BeforeAll
        static void startDatabase() {
            isDatabaseUp = true;
        }

        @Test
        void itsKeyIsGone(EmbeddedEbb ebb) throws IOException {
            assertThat(call(ebb.primary(), "GET", "left")).isEqualTo("nil");
        }
    }

    @Nested
    @Order(3)
    @WithEbb(replicas = 1)
    @SpringJUnitConfig(NeedsNothing.class)
    class LoadingTheContextInBeforeAll {
        private static final Set<EmbeddedEbb> SEEN = new HashSet<>();

        @BeforeAll
        static void fill(ApplicationContext context) throws IOException {
            call(context.getBean(EmbeddedEbb.class).primary(), "SET", "fixture", "of the class");
        }

        @RepeatedTest(2)
        void itsFixtureOutlastsAHealedCut(EmbeddedEbb ebb) throws IOException {
            SEEN.add(ebb);
            assertThat(SEEN).hasSize(1);
            assertThat(call(ebb.primary(), "GETDEL", "fixture")).isEqualTo("of the class");
            ebb.cut(ebb.primary(), ebb.replicas().get(0));
            ebb.heal(ebb.primary(), ebb.replicas().get(0));
        }
    }

    @Nested
    @Order(4)
    @WithEbb(replicas = 1)
    @SpringJUnitConfig(NeedsNothing.class)
    class AfterAClassThatWroteInBeforeAll {
        private static final Set<EmbeddedEbb> SEEN = new HashSet<>();

        @RepeatedTest(2)
        void itsFixtureIsGoneAndSoIsACutThatWasNotHealed(EmbeddedEbb ebb) throws IOException {
            assertThat(SEEN.add(ebb)).isTrue();
            assertThat(call(ebb.primary(), "GET", "fixture")).isEqualTo("nil");
            ebb.cut(ebb.primary(), ebb.replicas().get(0));
        }
    }

    @Nested
    @Order(5)
    @WithEbb
    @SpringJUnitConfig(NeedsNothing.class)
    @TestMethodOrder(MethodOrderer.MethodName.class)
    class BuildingOnEachOtherInAReplacedContext {
        @BeforeAll
        static void share(EmbeddedEbb ebb) {}

        @Test
        @DirtiesContext
        void aTestReplacesTheContext(EmbeddedEbb ebb) throws IOException {
            assertThat(call(ebb.primary(), "SET", "steps", "100")).isEqualTo("OK");
        }

        @RepeatedTest(2)
        void theLaterTestsStillDo(EmbeddedEbb ebb, RepetitionInfo step) throws IOException {
            assertThat(call(ebb.primary(), "INCR", "steps")).asInt().isEqualTo(step.getCurrentRepetition());
        }
    }
}
