package dev.ebb.commands.acl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.stats.Section;
import dev.ebb.commands.TestNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AuthTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    @Test
    void aPasswordKeepsNewClientsOutAndThoseConnectedIn() {
        requirePassword();

        node.expect("SET k v -> OK");
        node.connect().expect("""
                GET k -> -NOAUTH Authentication required.
                HELLO 3 -> -NOAUTH HELLO must be called...
                AUTH wrong -> -WRONGPASS invalid username-password pair or user is disabled.
                GET k -> -NOAUTH...
                AUTH secret -> OK
                AUTH wrong -> -WRONGPASS...
                GET k -> "v"
                RESET -> RESET
                GET k -> -NOAUTH...
                """);
        assertThat(node.info(Section.STATS, "acl_access_denied_auth")).isEqualTo("2");
    }

    @Test
    void aFailedHelloChangesNothing() {
        node.expect("""
                ACL SETUSER ann on >pw +@all
                HELLO 3 SETNAME x AUTH ann no -> -WRONGPASS...
                HELLO 3 AUTH ann -> -ERR Syntax error in HELLO option 'AUTH'
                CLIENT GETNAME -> nil
                HELLO 3 SETNAME x AUTH ann pw
                ACL WHOAMI -> "ann"
                """);
        assertThat(node.call("CLIENT INFO")).contains(" name=x ", " user=ann ", " resp=3 ");
        node.expect("""
                RESET
                ACL WHOAMI -> "default"
                """);
    }

    @Test
    void onlyAnEnabledUsersPresentPasswordsWork() {
        node.expect("""
                AUTH x -> -ERR AUTH <password> called without any password configured...
                AUTH nobody x -> -WRONGPASS...
                ACL SETUSER ann >one >two ">\\xff" +@all
                AUTH ann one -> -WRONGPASS...
                ACL SETUSER ann on <two
                AUTH ann two -> -WRONGPASS...
                AUTH ann "\\xfe" -> -WRONGPASS...
                AUTH ann "\\xff" -> OK
                AUTH ann one -> OK
                ACL SETUSER ann resetpass
                AUTH ann one -> -WRONGPASS...
                """);
    }

    @Test
    void aDeletedUserCanDoNothingMoreEvenWithinItsTransaction() {
        node.expect("""
                ACL SETUSER ann on nopass +@all ~*
                AUTH ann any
                MULTI
                ACL DELUSER ann
                SET k v
                EXEC -> [1, -NOAUTH Authentication required.]
                """);
    }

    @Test
    void aReplicatedWriteNeedsNoPassword() {
        try (TestNode primary = new TestNode()) {
            requirePassword();
            primary.expect("SET k v");

            primary.replicateTo(node);

            node.expect("GET k -> \"v\"");
        }
    }

    private void requirePassword() {
        node.configure("requirepass secret");
        node.engine.access().users().start();
    }
}
