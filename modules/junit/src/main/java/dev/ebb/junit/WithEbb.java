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
 * <p>On a class that runs with Spring's test support, such as a {@code @SpringBootTest}, the servers belong to the
 * application context instead, and Spring Data Redis connects to them. After each test, its changes to the keys and the
 * clock are undone. Where that is not enough, as after a crash, the context and its servers are replaced.
 *
 * <p>On a method, it overrides the one on the class.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(EbbExtension.class)
public @interface WithEbb {
    /** The number of asynchronous replicas. It does not combine with {@link #members} or {@link #shards}. */
    int replicas() default 0;

    /**
     * Starts a {@linkplain EmbeddedEbb#startGroup consensus group} of this size. With {@link #shards} it is the size of
     * each shard, which is otherwise 1.
     */
    int members() default 0;

    /** Starts a {@linkplain EmbeddedEbb#startSharded cluster} of so many shards. */
    int shards() default 0;

    /** Lines of a configuration file, for every node. */
    String[] directives() default {};
}
