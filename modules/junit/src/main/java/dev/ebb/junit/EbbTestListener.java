package dev.ebb.junit;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.support.AbstractTestExecutionListener;
import org.springframework.test.context.support.DependencyInjectionTestExecutionListener;

/**
 * Undoes what each Spring test, and each class of them, has done to the {@link SharedServers}. Where that is not
 * possible, it has Spring replace the context, as {@code @DirtiesContext} does. Spring finds it in spring.factories.
 */
final class EbbTestListener extends AbstractTestExecutionListener {
    private static final String METHOD_USE = EbbTestListener.class.getName() + ".method";

    /**
     * Just above that of Spring's listeners for {@code @DirtiesContext}. So a use begins after they have replaced the
     * context, and ends before they close it. It also surrounds a test's transaction and its SQL scripts.
     */
    private static final int ORDER = 3100;

    /** It is static because {@link EbbExtension} needs it too, and cannot reach Spring's listeners. */
    private static final Map<Class<?>, ClassRun> RUNNING_CLASSES = new ConcurrentHashMap<>();

    /** Begins a running class's use of its servers, unless it has begun or the context has not been loaded yet. */
    static void beginClassUse(Class<?> testClass) {
        ClassRun run = RUNNING_CLASSES.get(testClass);
        if (run != null) {
            run.beginUseIfLoaded();
        }
    }

    @Override
    public int getOrder() {
        return ORDER;
    }

    @Override
    public void beforeTestClass(TestContext test) {
        if (isWithEbb(test)) {
            RUNNING_CLASSES.put(test.getTestClass(), new ClassRun(test));
            beginClassUse(test.getTestClass());
        }
    }

    @Override
    public void beforeTestMethod(TestContext test) {
        if (isWithEbb(test)) {
            SharedServers servers = serversOf(test);
            beginClassUse(test.getTestClass());
            test.setAttribute(METHOD_USE, servers.beginUse(false));
        }
    }

    @Override
    public void afterTestMethod(TestContext test) {
        if (test.removeAttribute(METHOD_USE) instanceof SharedServers.Use use) {
            end(use, test);
        }
    }

    @Override
    public void afterTestClass(TestContext test) {
        ClassRun run = RUNNING_CLASSES.remove(test.getTestClass());
        if (run != null) {
            run.endUse();
        }
    }

    private static void end(SharedServers.Use use, TestContext test) {
        // A class's use may be of servers that one of its tests has replaced. Their successors are then left alone.
        if (!use.end() && test.hasApplicationContext() && use.isOf(serversOf(test))) {
            test.markApplicationContextDirty(DirtiesContext.HierarchyMode.EXHAUSTIVE);
            test.setAttribute(DependencyInjectionTestExecutionListener.REINJECT_DEPENDENCIES_ATTRIBUTE, true);
        }
    }

    private static boolean isWithEbb(TestContext test) {
        return EbbContextCustomizerFactory.annotationOn(test.getTestClass()) != null;
    }

    private static SharedServers serversOf(TestContext test) {
        return test.getApplicationContext().getBean(SharedServers.class);
    }

    /** As without Spring, a class says so by taking the servers in a {@code @BeforeAll} method. */
    private static boolean sharesStateAmongTests(Class<?> testClass) {
        return AnnotationSupport.findAnnotatedMethods(testClass, BeforeAll.class, HierarchyTraversalMode.TOP_DOWN)
                .stream()
                .anyMatch(method -> List.of(method.getParameterTypes()).contains(EmbeddedEbb.class));
    }

    /**
     * One class's use of its servers. It never loads the context itself, since a {@code @BeforeAll} method or another
     * extension may have yet to start something that the application needs, such as a database.
     */
    private static final class ClassRun {
        private final TestContext test;
        private SharedServers.@Nullable Use use;

        ClassRun(TestContext test) {
            this.test = test;
        }

        /** If a test has replaced the context, the class begins again with the new servers. */
        synchronized void beginUseIfLoaded() {
            if (test.hasApplicationContext() && (use == null || !use.isOf(serversOf(test)))) {
                use = serversOf(test).beginUse(sharesStateAmongTests(test.getTestClass()));
            }
        }

        synchronized void endUse() {
            if (use != null) {
                end(use, test);
            }
        }
    }
}
