package dev.ebb.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.resp.Reply;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddressesTest {
    @Test
    void aUrlGivesItsPartsAndNeverShowsItsPassword() {
        ServerUrl url = ServerUrl.parse("rediss://ann:p%40ss+w@rd@cache_1.internal:7000/3");

        assertThat(url).isEqualTo(new ServerUrl(new HostPort("cache_1.internal", 7000), true, "ann", "p@ss+w@rd", 3));
        assertThat(url).hasToString("rediss://cache_1.internal:7000/3");
        assertThat(ServerUrl.parse("valkey://:secret@[::1]/")).hasToString("redis://[::1]:6379");
        assertThat(ServerUrl.withoutLogins("Unmatched: 'redis://ann:p@ss@host:1', 'redis://host'"))
                .isEqualTo("Unmatched: 'redis://...@host:1', 'redis://host'");
    }

    @Test
    void aPasswordWithASpaceIsHiddenToo() {
        assertThat(ServerUrl.withoutLogins("Unmatched: 'redis://:two words@host'"))
                .isEqualTo("Unmatched: 'redis://...@host'");
    }

    @Test
    void theFormOfAUrlIsNotTakenForALoginAndHidden() {
        assertThatThrownBy(() -> ServerUrl.parse("redis://host:port"))
                .satisfies(
                        e -> assertThat(ServerUrl.withoutLogins(e.getMessage())).contains("[[USER]:PASSWORD@]HOST"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "http://:secret@host",
                "redis://:secret@",
                "redis://:secret@host:0",
                "redis://:secret%@host",
                "redis+tls://:secret@host",
                "URL=redis://:secret@host",
                "\"redis://:secret@host\""
            })
    void aBadUrlIsRefusedWithoutItsPassword(String text) {
        assertThat(ServerUrl.isUrl(text)).isTrue();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ServerUrl.parse(text))
                .withMessageNotContaining("secret");
    }

    @Test
    void aRedirectWithNoHostMeansTheSendersHost() {
        HostPort sender = new HostPort("sender", 1);

        assertThat(Redirect.in(new Reply.Failure("MOVED 12 :7001"), sender))
                .contains(new Redirect(false, 12, new HostPort("sender", 7001)));
        assertThat(Redirect.in(new Reply.Failure("ASK 12 ::1:7001"), sender))
                .contains(new Redirect(true, 12, new HostPort("::1", 7001)));
        assertThat(Redirect.in(new Reply.Failure("MOVED 16384 a:1"), sender)).isEmpty();
        assertThat(Redirect.in(Reply.bulk("MOVED 12 a:1"), sender)).isEmpty();
    }
}
