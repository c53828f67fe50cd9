package dev.ebb.commands.acl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.TestNode;
import dev.ebb.resp.Reply;
import dev.ebb.resp.Request;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AclCommandsTest {
    private static final String HASH_OF_X = "2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881";

    @RegisterExtension
    final TestNode node = new TestNode();

    @Test
    void rulesAreListedInTheirShortestForm() {
        node.expect("ACL SETUSER b on >x ~a* %R~b %W~c %W~b &x &x +get +@hash -hget +GET +client|id -client"
                + " (+set ~q &z) \"(+get)\"");

        assertThat(node.ask("ACL", "LIST"))
                .isEqualTo(Reply.bulks(
                        "user b on sanitize-payload #" + HASH_OF_X
                                + " ~a* ~b %W~c resetchannels &x -@all +@hash -hget +get"
                                + " -client (~q resetchannels &z -@all +set) (resetchannels -@all +get)",
                        "user default on nopass sanitize-payload ~* &* +@all"));
    }

    @Test
    void aRuleMayNameWhatOnlyRedisHas() {
        node.expect("ACL SETUSER b +@all -MODULE -memory|malloc-stats -@array +lolwut -> OK");

        assertThat(node.call("ACL GETUSER b")).contains("+@all -module -memory|malloc-stats -@array +lolwut");
        assertThat(node.call("ACL SETUSER b -modules")).contains("Unknown command or category name");
    }

    @Test
    void aRuleMayAllowAFirstArgumentOfWhatOnlyRedisHas() {
        node.expect("ACL SETUSER b +lolwut|5 -> OK");

        assertThat(node.call("ACL GETUSER b")).contains("+lolwut|5");
        assertThat(List.of("-lolwut|5", "+lolwut|", "+lolwut|5|6", "+module|nonsense"))
                .allMatch(rule -> node.call("ACL SETUSER b " + rule).contains("Error in ACL SETUSER"));
    }

    @Test
    void aRuleMayNameASubcommandOfClusterOrWhatOnlyValkeyHas() {
        node.expect("ACL SETUSER b +@all -cluster|reset -CLUSTER|SET-CONFIG-EPOCH -commandlog +client|capa -> OK");

        assertThat(node.call("ACL GETUSER b")).contains("-cluster|reset -cluster|set-config-epoch -commandlog");
    }

    @Test
    void valkeysRuleForAllDatabasesChangesNothingAndALimitToSomeIsRefused() {
        node.expect("ACL SETUSER a on ~k alldbs +get (ALLDBS +set) -> OK");
        node.expect("ACL SETUSER b on ~k +get (+set) -> OK");

        assertThat(node.call("ACL GETUSER a")).isEqualTo(node.call("ACL GETUSER b"));
        assertThat(List.of("resetdbs", "db=1"))
                .allMatch(rule -> node.call("ACL SETUSER a " + rule).contains("Error in ACL SETUSER"));
    }

    @Test
    void getuserDescribesEachSelector() {
        node.configure("acl-pubsub-default allchannels");
        node.expect("ACL SETUSER b +get ~k (resetchannels +set)");

        assertThat(node.call("ACL GETUSER b").replace("\"", "'"))
                .isEqualTo(
                        "['flags', ['off', 'sanitize-payload'], 'passwords', [], 'commands', '-@all +get', 'keys', '~k',"
                                + " 'channels', '&*', 'selectors', [['commands', '-@all +set', 'keys', '', 'channels', '']]]");
    }

    @Test
    void aBadRuleAppliesNoneOfTheOthers() {
        node.expect("""
                ACL SETUSER a on +nope -> -ERR Error in ACL SETUSER modifier '+nope': Unknown command or category name in ACL
                ACL SETUSER a allkeys ~a -> -ERR Error in ACL SETUSER modifier '~a': Adding a pattern after the * pattern...
                ACL SETUSER a %X~a -> -ERR Error in ACL SETUSER modifier '%X~a': Syntax error
                ACL SETUSER a "~a\\nb" -> -ERR Error in ACL SETUSER modifier '~a b': Syntax error
                ACL SETUSER a #abc -> -ERR Error in ACL SETUSER modifier '#abc': The password hash must be...
                ACL SETUSER a (on) -> -ERR Error in ACL SETUSER modifier '(on)': Syntax error
                ACL SETUSER a (+get ~x -> -ERR Unmatched parenthesis in acl selector starting at '(+get'.
                ACL SETUSER a "(~f(x) +get)" -> -ERR Error in ACL SETUSER modifier '(~f(x) +get)': A pattern in a selector...
                ACL SETUSER "a b" -> -ERR Usernames can't contain spaces or null characters
                ACL SETUSER "\\xff" -> -ERR Names and patterns must be UTF-8 text
                ACL SETUSER default -@all <none -> -ERR Error in ACL SETUSER modifier '<none': The password you...
                ACL USERS -> ["default"]
                ACL DELUSER default -> -ERR The 'default' user cannot be removed
                """);
    }

    @Test
    void categoriesFollowFromDeclarations() {
        assertThat(categoriesOf("GET")).containsExactly("read", "string", "fast");
        assertThat(categoriesOf("FLUSHALL")).containsExactly("keyspace", "write", "slow", "dangerous");
        assertThat(categoriesOf("CLIENT", "KILL")).containsExactly("admin", "slow", "dangerous", "connection");
        assertThat(categoriesOf("OBJECT")).containsExactly("slow");
        assertThat(node.call("ACL CAT transaction")).contains("\"exec\"").doesNotContain("\"get\"");
    }

    @Test
    void generatedPasswordsHaveTheBitsAskedFor() {
        assertThat(node.ask("ACL", "GENPASS").text())
                .matches("[0-9a-f]{64}")
                .isNotEqualTo(node.ask("ACL", "GENPASS").text());
        assertThat(node.ask("ACL", "GENPASS", "5").text()).hasSize(2);
        node.expect("ACL GENPASS 4097 -> -ERR ACL GENPASS argument must be...");
    }

    private Stream<String> categoriesOf(String... words) {
        return Category.of(node.engine.table().find(Request.of(words))).stream().map(Category::label);
    }
}
