package dev.ebb.junit;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.util.ClassUtils;

/**
 * Points Spring Boot's Redis client at embedded servers, whatever the application's own settings say.
 *
 * <p>That takes two steps. Properties of the highest rank give the servers' addresses. But a property can only be
 * overridden and not removed, and Spring Boot prefers a URL, Sentinels or a cluster to a host. So those of the
 * application are cleared afterwards, in the bean that Spring Boot has filled from the properties.
 */
final class SpringRedisSettings implements BeanPostProcessor {
    private static final String PREFIX = "spring.data.redis.";

    /** The class of that bean in Spring Boot 3, and in Spring Boot 4. */
    private static final Set<String> PROPERTIES_CLASSES = Set.of(
            "org.springframework.boot.autoconfigure.data.redis.RedisProperties",
            "org.springframework.boot.data.redis.autoconfigure.DataRedisProperties");

    private final EmbeddedEbb ebb;
    private final ClientMode mode;
    private final NodeSettings settings;

    SpringRedisSettings(EmbeddedEbb ebb) {
        this.ebb = ebb;
        mode = ebb.topology().clientMode();
        settings = ebb.topology().settings();
    }

    void applyTo(ConfigurableApplicationContext context) {
        ConfigurableEnvironment environment = context.getEnvironment();
        Map<String, Object> properties = new HashMap<>();
        propertiesFor(environment).forEach((name, value) -> properties.put(PREFIX + name, value));
        environment.getPropertySources().addFirst(new MapPropertySource("embeddedEbb", properties));
        context.getBeanFactory().addBeanPostProcessor(this);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (PROPERTIES_CLASSES.contains(ClassUtils.getUserClass(bean).getName())) {
            BeanWrapper properties = PropertyAccessorFactory.forBeanPropertyAccess(bean);
            clear(properties, "url", "masterreplica");
            if (mode != ClientMode.SENTINEL) {
                clear(properties, "sentinel");
            }
            if (mode != ClientMode.CLUSTER) {
                clear(properties, "cluster");
            }
            if (!settings.definesUsers()) {
                clear(properties, "username", "sentinel.username");
                if (settings.password().isEmpty()) {
                    clear(properties, "password", "sentinel.password");
                }
            }
        }
        return bean;
    }

    private Map<String, String> propertiesFor(ConfigurableEnvironment environment) {
        EbbNode first = mode == ClientMode.CLUSTER ? ebb.nodes().get(0) : ebb.primary();
        Map<String, String> properties =
                new HashMap<>(Map.of("host", first.host(), "port", "" + first.port(), "ssl.enabled", "false"));
        // These are for the application's own beans, which may read such a property themselves.
        Map<String, String> replacements = settings.definesUsers()
                ? Map.of("url", first.uri())
                : Map.of("url", first.uri(), "username", "", "password", "");
        replacements.forEach((name, value) -> {
            if (environment.containsProperty(PREFIX + name)) {
                properties.put(name, value);
            }
        });
        String addresses = ebb.nodes().stream()
                .map(node -> node.host() + ":" + node.port())
                .collect(Collectors.joining(","));
        properties.putAll(
                switch (mode) {
                    case STANDALONE -> Map.of();
                    case SENTINEL -> Map.of("sentinel.master", "ebb", "sentinel.nodes", addresses);
                    case CLUSTER -> Map.of("cluster.nodes", addresses, "database", "0");
                });
        // Where the directives define users, an application that names a user logs in as it always does.
        if (!settings.definesUsers() || !environment.containsProperty(PREFIX + "username")) {
            List<String> logins =
                    mode == ClientMode.SENTINEL ? List.of("password", "sentinel.password") : List.of("password");
            settings.password().ifPresent(password -> logins.forEach(name -> properties.put(name, password)));
        }
        return properties;
    }

    /** Skips a property that this version of Spring Boot lacks, or whose parent is null. */
    private static void clear(BeanWrapper properties, String... names) {
        for (String name : names) {
            if (properties.isWritableProperty(name)) {
                properties.setPropertyValue(name, null);
            }
        }
    }
}
