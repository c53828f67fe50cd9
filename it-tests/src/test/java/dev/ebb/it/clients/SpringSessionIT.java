package dev.ebb.it.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.cluster.Loopback;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.session.data.redis.RedisIndexedSessionRepository;
import org.springframework.session.data.redis.config.annotation.web.http.EnableRedisIndexedHttpSession;
import org.springframework.session.events.SessionDestroyedEvent;

class SpringSessionIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @EnableRedisIndexedHttpSession
    static class Sessions {}

    @Test
    void anExpiredSessionIsToldFromADeletedOne() {
        Server server = processes.embedded().start();
        Map<String, String> endings = new ConcurrentHashMap<>();
        try (var context = new AnnotationConfigApplicationContext()) {
            context.registerBean(
                    LettuceConnectionFactory.class, () -> new LettuceConnectionFactory(Loopback.HOST, server.port()));
            context.register(Sessions.class);
            context.addApplicationListener((ApplicationListener<SessionDestroyedEvent>) event ->
                    endings.putIfAbsent(event.getSessionId(), event.getClass().getSimpleName()));
            context.refresh();
            var repository = context.getBean(RedisIndexedSessionRepository.class);
            var idle = repository.createSession();
            idle.setMaxInactiveInterval(Duration.ofSeconds(1));
            repository.save(idle);
            var leaving = repository.createSession();
            repository.save(leaving);

            repository.deleteById(leaving.getId());

            Patience.await("both sessions to end").until(() -> endings.size() == 2);
            assertThat(endings)
                    .isEqualTo(Map.of(idle.getId(), "SessionExpiredEvent", leaving.getId(), "SessionDeletedEvent"));
        }
    }
}
