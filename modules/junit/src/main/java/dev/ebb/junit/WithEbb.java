package dev.ebb.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Supplies parameters of type {@link EmbeddedEbb} to a JUnit test. Each test gets a new one, which its constructor and
 * its {@code @BeforeEach} and {@code @AfterEach} methods share, and which is closed after it. If a {@code @BeforeAll}
 * method takes one, the whole class shares that instead.
 *
 * <p>On a method, it overrides the one on the class.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(EbbExtension.class)
public @interface WithEbb {
    int replicas() default 0;

    /** Lines of a configuration file, for every node. */
    String[] directives() default {};
}
