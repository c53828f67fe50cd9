package dev.ebb.consensus.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.rdb.SaveGuard.Clearance;
import dev.ebb.rdb.WithheldException;
import dev.ebb.server.clients.ReplyGate;
import org.junit.jupiter.api.Test;

class CommitGuardTest {
    private final ReplyGate gate = new ReplyGate();
    private final Term term = new Term();
    private boolean hasData = true;
    private final CommitGuard guard = new CommitGuard(gate, () -> hasData);

    @Test
    void aFollowersSnapshotNeedsNoWaitUnlessItHasNoData() throws WithheldException {
        assertThat(guard.atCut().isGiven()).isTrue();

        hasData = false;

        assertThatThrownBy(guard::atCut).hasMessageContaining("yet to catch up");
    }

    @Test
    void aLeadersSnapshotWaitsForItsCutAndForNothingLater() throws WithheldException {
        gate.follow(term);
        term.open = 5;
        Clearance clearance = guard.atCut();
        term.open = 9;

        term.safe = 4;
        assertThat(clearance.isGiven()).isFalse();
        term.safe = 5;
        assertThat(clearance.isGiven()).isTrue();
    }

    @Test
    void theEndOfTheLeadDropsOnlyASnapshotWhoseCutHadNotCommitted() throws WithheldException {
        gate.follow(term);
        term.open = 1;
        Clearance early = guard.atCut();
        term.safe = 1;
        term.open = 2;
        Clearance late = guard.atCut();

        Term next = new Term();
        next.safe = 100;
        gate.follow(next);

        assertThat(early.isGiven()).isTrue();
        assertThatThrownBy(late::isGiven).hasMessageContaining("lost the lead");
    }

    private static final class Term implements ReplyGate.Rule {
        private long open;
        private long safe;

        @Override
        public long ticket() {
            return open;
        }

        @Override
        public long safeTicket() {
            return safe;
        }
    }
}
