package dev.ebb.server.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** No test here listens: a wildcard would open the port to other machines. */
class BindAddressesTest {
    private static final InetAddress ANY_V4 = address("0.0.0.0");
    private static final InetAddress ANY_V6 = address("::");

    @Test
    void redisDefaultResolvesWithOrWithoutIpv6() throws IOException {
        assertThat(BindAddresses.resolve(List.of("*", "-::*")).all()).isIn(List.of(ANY_V4, ANY_V6), List.of(ANY_V4));
    }

    @Test
    void bothWildcardsShareOneSocketUnlessOneCanBeIpv6Only() {
        BindAddresses both = new BindAddresses(List.of(ANY_V4, ANY_V6));

        assertThat(both.sockets(true)).containsExactly(ANY_V4, ANY_V6);
        assertThat(both.sockets(false)).containsExactly(ANY_V6);
    }

    @Test
    void aSharedSocketKeepsOnlyClientsOfTheAddressesThatWereNamed() {
        BindAddresses addresses = new BindAddresses(List.of(address("127.0.0.1"), ANY_V6));

        assertThat(addresses.covers(address("127.0.0.1"))).isTrue();
        assertThat(addresses.covers(address("::1"))).isTrue();
        assertThat(addresses.covers(address("127.0.0.2"))).isFalse();
    }

    @Test
    void repeatedAddressesAndOptionalOnesThatTheMachineLacksAreSkipped() throws IOException {
        assertThat(BindAddresses.resolve(List.of("127.0.0.1", "-127.0.0.1", "-2001:db8::1"))
                        .all())
                .containsExactly(address("127.0.0.1"));
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void anOptionalAddressThatWorksIsKeptThoughNoInterfaceListsIt() throws IOException {
        assertThat(BindAddresses.resolve(List.of("-127.0.0.2")).all()).containsExactly(address("127.0.0.2"));
    }

    @Test
    void aMalformedAddressIsNamed() {
        assertThatThrownBy(() -> BindAddresses.resolve(List.of("[::x]")))
                .hasMessage("Cannot listen on [::x]: there is no such address");
    }

    private static InetAddress address(String literal) {
        return NetUtil.createInetAddressFromIpAddressString(literal);
    }
}
