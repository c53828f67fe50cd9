package dev.ebb.junit;

import java.util.List;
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
    private static final String CLASS_USE = EbbTestListener.class.getName() + ".class";
    private static final String METHOD_USE = EbbTestListener.class.getName() + ".method";

    /**
     * Just above that of Spring's listeners for {@code @DirtiesContext}. So a use begins after they have replaced the
     * context, and ends before they close it. It also surrounds a test's transaction and its SQL scripts.
     */
    private static final int ORDER = 3100;

    @Override
    public int getOrder() {
        return ORDER;
    }

    @Override
    public void beforeTestClass(TestContext test) {
        if (isWithEbb(test)) {
            test.setAttribute(CLASS_USE, serversOf(test).beginUse(sharesStateAmongTests(test.getTestClass())));
        }
    }

    @Override
    public void beforeTestMethod(TestContext test) {
        if (isWithEbb(test)) {
            test.setAttribute(METHOD_USE, serversOf(test).beginUse(false));
        }
    }

    @Override
    public void afterTestMethod(TestContext test) {
        endUse(test, METHOD_USE);
    }

    @Override
    public void afterTestClass(TestContext test) {
        endUse(test, CLASS_USE);
    }

    private static void endUse(TestContext test, String attribute) {
        // A class's use may be of servers that one of its tests has replaced. Their successors are then left alone.
        if (test.removeAttribute(attribute) instanceof SharedServers.Use use
                && !use.end()
                && test.hasApplicationContext()
                && use.isOf(serversOf(test))) {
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
}
