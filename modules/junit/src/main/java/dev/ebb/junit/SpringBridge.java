package dev.ebb.junit;

import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.springframework.test.context.junit.jupiter.SpringExtension;

/** What {@link EbbExtension} asks of Spring. It is a class of its own so that only a Spring test loads Spring. */
final class SpringBridge {
    private SpringBridge() {}

    /** Whether Spring supplies this parameter, as it does with {@code @Autowired}. JUnit allows only one supplier. */
    static boolean resolves(ParameterContext parameter, ExtensionContext context) {
        return new SpringExtension().supportsParameter(parameter, context);
    }

    /** False if the annotation is a method's, and asks for other servers than the class's application context has. */
    static boolean hasServersFor(WithEbb wanted, ExtensionContext context) {
        return wanted.equals(EbbContextCustomizerFactory.annotationOn(context.getRequiredTestClass()));
    }

    static EmbeddedEbb serversOf(ExtensionContext context) {
        return SpringExtension.getApplicationContext(context)
                .getBean(SharedServers.class)
                .ebb();
    }
}
