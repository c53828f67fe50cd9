package dev.ebb.server.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.server.host.Descriptors;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class SocketBudgetTest {
    private record Fixed(long limit, long inUse) implements Descriptors {}

    private final Directive<Integer> maxClients =
            new Directives().integer("maxclients", 10_000, 1, Integer.MAX_VALUE, "The most clients.");

    @Test
    void maxclientsIsLoweredOnlyIfTheDescriptorsAreTooFew() throws IOException {
        new SocketBudget(new Fixed(65_536, 20), maxClients);
        assertThat(maxClients.get()).isEqualTo(10_000);

        new SocketBudget(new Fixed(1024, 20), maxClients);
        assertThat(maxClients.get()).isEqualTo(1024 - 20 - 80);
    }

    @Test
    void socketsBeyondMaxclientsTakeOnlyPartOfTheReserve() throws IOException {
        SocketBudget budget = new SocketBudget(new Fixed(1024, 20), maxClients);

        for (int socket = 0; socket < maxClients.get() + 16; socket++) {
            assertThat(budget.hasRoom()).isTrue();
            budget.opened();
        }
        assertThat(budget.hasRoom()).isFalse();

        budget.closed();
        assertThat(budget.hasRoom()).isTrue();
    }

    @Test
    void aLimitThatLeavesNoRoomRefusesTheStart() {
        assertThatThrownBy(() -> new SocketBudget(new Fixed(40, 20), maxClients))
                .hasMessage(
                        "The limit of 40 open files is too low to start. Raise `ulimit -n` to 10100, or at the least to 52");
    }
}
