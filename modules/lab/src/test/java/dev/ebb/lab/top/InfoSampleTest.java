package dev.ebb.lab.top;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.client.Info;
import java.util.List;
import org.junit.jupiter.api.Test;

class InfoSampleTest {
    private final InfoSample first =
            reading(0, "expired_keys:10", "cmdstat_get:calls=10,usec=100", "cmdstat_info:calls=1,usec=900");

    @Test
    void ratesCoverTheTimeBetweenTwoReadings() {
        InfoSample second = reading(
                2,
                "expired_keys:50",
                "cmdstat_get:calls=13,usec=106",
                "cmdstat_set:calls=1,usec=6",
                "cmdstat_info:calls=2,usec=1800");

        assertThat(second.perSecond("expired_keys", first)).isEqualTo(20);
        assertThat(second.microsPerCommand(first)).isEqualTo(3);
    }

    @Test
    void aRestartGivesNoNegativeRate() {
        InfoSample second = reading(1, "expired_keys:0");

        assertThat(second.perSecond("expired_keys", first)).isZero();
        assertThat(second.microsPerCommand(first)).isZero();
    }

    @Test
    void theLagIsThatOfTheSlowestReplica() {
        assertThat(reading(0, "slave0:lag=0,lag_ms=40", "slave1:lag=1,lag_ms=7").lag())
                .isEqualTo("40 ms");
        assertThat(reading(0, "slave0:lag=2").lag()).isEqualTo("2000 ms");
        assertThat(reading(0, "master_link_status:down").lag()).isEqualTo("link down");
    }

    @Test
    void aGroupIsShownOnceAndAsItsLeaderSeesIt() {
        String leader = "consensus_member0:name=a:1,role=leader,state=fit,lag=0,last_contact_ms=0,damaged_folder=0";
        String other = "consensus_member1:name=b:1,role=follower,last_contact_ms=1500,damaged_folder=1,";
        InfoSample ofFollower = reading(0, "role:slave", leader, other + "state=fit,lag=0");
        InfoSample ofLeader = reading(0, "role:master", leader, other + "state=silent,lag=12");

        String tables = MemberTables.of(List.of(ofFollower.info(), first.info(), ofLeader.info(), ofFollower.info()));

        assertThat(tables.lines().map(line -> line.replaceAll(" {2,}", "|")))
                .containsExactly(
                        "",
                        "MEMBER|ROLE|STATE|LAG|LAST CONTACT",
                        "a:1|leader|fit|0 entries|0 ms ago",
                        "b:1|follower|silent, with a damaged folder|12 entries|1,500 ms ago");
        assertThat(ofLeader.lag()).isEqualTo("12 entries");
    }

    private static InfoSample reading(int second, String... fields) {
        return new InfoSample(Info.parse(String.join("\r\n", fields)), second * 1_000_000_000L, 0);
    }
}
