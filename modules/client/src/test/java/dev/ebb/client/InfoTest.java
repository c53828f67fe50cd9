package dev.ebb.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class InfoTest {
    private final Info info = Info.parse(
            "# Replication\r\nmaster_host:::1\r\n\r\n# Keyspace\r\ndb0:keys=2,expires=1\r\ndb15:keys=40,expires=0\r\n");

    @Test
    void aValueMayHoldColons() {
        assertThat(info.text("master_host")).isEqualTo("::1");
    }

    @Test
    void keysAreSummedOverDatabases() {
        assertThat(info.keys()).isEqualTo(42);
    }

    @Test
    void aMissingFieldIsNamed() {
        assertThatThrownBy(() -> info.number("hz")).hasMessage("INFO has no field hz");
    }
}
