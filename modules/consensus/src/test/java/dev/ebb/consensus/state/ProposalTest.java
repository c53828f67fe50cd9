package dev.ebb.consensus.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProposalTest {
    private static final String SHA_256_OF_ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    @Test
    void onlyHashesOfPasswordsLeaveANode() {
        Proposal proposal = new Proposal(
                Proposal.Type.EDIT_USER,
                Stream.of(">name", ">abc", "", "<abc").map(Slice::of).toList());

        assertThat(new String(proposal.encode(), UTF_8))
                .isEqualTo("EDIT_USER >name #" + SHA_256_OF_ABC + " \"\" !" + SHA_256_OF_ABC);
        assertThat(proposal.toString()).doesNotContain("abc");
    }
}
