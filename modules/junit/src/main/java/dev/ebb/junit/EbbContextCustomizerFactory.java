package dev.ebb.junit;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContextAnnotationUtils;

/** Gives servers to the application context of a class with {@link WithEbb}. Spring finds it in spring.factories. */
final class EbbContextCustomizerFactory implements ContextCustomizerFactory {
    private static final String EBB_BEAN = "embeddedEbb";
    private static final String SERVERS_BEAN = SharedServers.class.getName();

    /** It may be inherited, be part of another annotation, or stand on an enclosing class. */
    static @Nullable WithEbb annotationOn(Class<?> testClass) {
        return TestContextAnnotationUtils.findMergedAnnotation(testClass, WithEbb.class);
    }

    @Override
    public @Nullable ContextCustomizer createContextCustomizer(
            Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
        WithEbb wanted = annotationOn(testClass);
        return wanted == null ? null : new Customizer(wanted);
    }

    /** It is part of the key under which Spring caches a context, so classes with equal annotations can share one. */
    private record Customizer(WithEbb wanted) implements ContextCustomizer {
        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration merged) {
            ApplicationContext parent = context.getParent();
            EmbeddedEbb ebb = parent != null && parent.containsBean(SERVERS_BEAN)
                    ? parent.getBean(SharedServers.class).ebb()
                    : startIn((DefaultSingletonBeanRegistry) context.getBeanFactory());
            new SpringRedisSettings(ebb).applyTo(context);
        }

        private EmbeddedEbb startIn(DefaultSingletonBeanRegistry beans) {
            EmbeddedEbb ebb = EmbeddedEbb.startFor(wanted);
            beans.registerSingleton(EBB_BEAN, ebb);
            beans.registerSingleton(SERVERS_BEAN, new SharedServers(ebb));
            // Beans are destroyed in the reverse of this order, so the servers outlive all their clients.
            beans.registerDisposableBean(EBB_BEAN, ebb::close);
            return ebb;
        }
    }
}
