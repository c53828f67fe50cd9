package dev.ebb.junit;

import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;

/**
 * The JUnit extension behind {@link WithEbb}. It keeps each {@link EmbeddedEbb} in the store of the test or class that
 * first asked for it. A test's store falls back on that of its class, so the tests share one that {@code @BeforeAll}
 * made. In a Spring test it hands out the one of the application context, which it never closes.
 */
final class EbbExtension implements ParameterResolver, InvocationInterceptor, AfterEachCallback, AfterAllCallback {
    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(EbbExtension.class);
    private static final String SPRING_EXTENSION = "org.springframework.test.context.junit.jupiter.SpringExtension";

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == EmbeddedEbb.class
                && !(runsWithSpring(context) && SpringBridge.resolves(parameter, context));
    }

    @Override
    public EmbeddedEbb resolveParameter(ParameterContext parameter, ExtensionContext context) {
        WithEbb wanted = nearest(context);
        if (runsWithSpring(context) && SpringBridge.hasServersFor(wanted, context)) {
            return SpringBridge.serversOf(context);
        }
        EmbeddedEbb ebb = context.getStore(NAMESPACE).get(wanted, EmbeddedEbb.class);
        if (ebb == null) {
            ebb = EmbeddedEbb.startFor(wanted);
            context.getStore(NAMESPACE).put(wanted, ebb);
        }
        return ebb;
    }

    /** With this scope, a constructor's parameter belongs to its test and not to the class. */
    @Override
    public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
        return ExtensionContextScope.TEST_METHOD;
    }

    /** The method's parameters may just have loaded Spring's context. What the method writes is the class's to undo. */
    @Override
    public void interceptBeforeAllMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        if (runsWithSpring(context)) {
            EbbTestListener.beginClassUse(context.getRequiredTestClass());
        }
        invocation.proceed();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        closeOwn(context);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        closeOwn(context);
    }

    /** A store closes its values itself only since JUnit 5.13, and that can be turned off. */
    private static void closeOwn(ExtensionContext context) {
        EmbeddedEbb own = context.getStore(NAMESPACE).remove(nearest(context), EmbeddedEbb.class);
        if (own != null) {
            own.close();
        }
    }

    /** It goes by the name of Spring's extension, because Spring may not be on the class path. */
    private static boolean runsWithSpring(ExtensionContext context) {
        return AnnotationSupport.findRepeatableAnnotations(context.getElement(), ExtendWith.class).stream()
                        .flatMap(extendWith -> Stream.of(extendWith.value()))
                        .anyMatch(extension -> extension.getName().equals(SPRING_EXTENSION))
                || context.getParent().filter(EbbExtension::runsWithSpring).isPresent();
    }

    private static WithEbb nearest(ExtensionContext context) {
        return AnnotationSupport.findAnnotation(context.getElement(), WithEbb.class)
                .orElseGet(() -> nearest(context.getParent().orElseThrow()));
    }
}
