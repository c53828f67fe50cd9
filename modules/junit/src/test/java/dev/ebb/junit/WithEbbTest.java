package dev.ebb.junit;

import static dev.ebb.junit.Calls.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

@WithEbb(replicas = 1)
class WithEbbTest {
    @Nested
    class OneForEachTest {
        private static final List<EmbeddedEbb> SEEN = new ArrayList<>();

        private final EmbeddedEbb constructed;

        OneForEachTest(EmbeddedEbb ebb) {
            constructed = ebb;
        }

        @RepeatedTest(2)
        void itIsNewAndTheConstructorSharesIt(EmbeddedEbb ebb) throws IOException {
            SEEN.add(ebb);

            assertThat(ebb).isSameAs(constructed);
            assertThat(ebb.replicas()).hasSize(1);
            assertThat(call(ebb.primary(), "INCR", "visits")).isEqualTo("1");
        }

        @Test
        @WithEbb(replicas = 2)
        void aMethodOverridesItsClass(EmbeddedEbb ebb) {
            assertThat(ebb.replicas()).hasSize(2);
        }

        @AfterAll
        static void eachHasBeenClosed() {
            assertThat(SEEN)
                    .allSatisfy(ebb -> assertThatThrownBy(ebb::awaitReplication).hasMessageContaining("closed"));
        }
    }

    @Nested
    class OneForTheClass {
        @BeforeAll
        static void fill(EmbeddedEbb ebb) throws IOException {
            call(ebb.primary(), "SET", "fixture", "shared");
        }

        @RepeatedTest(2)
        void everyTestSeesIt(EmbeddedEbb ebb) throws IOException {
            assertThat(call(ebb.primary(), "GET", "fixture")).isEqualTo("shared");
        }
    }
}
