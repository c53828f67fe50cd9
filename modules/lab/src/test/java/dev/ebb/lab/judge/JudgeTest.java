package dev.ebb.lab.judge;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.lab.report.JudgementReport;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JudgeTest {
    private static final String HOLD = Lines.json("a hold 0 1");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        a hold 0 10 token=1; b hold 10 20 token=2 |
        a hold 0 10.7; b hold 10.2 20 | overlap[2, 1]
        a hold 0 10.2; b hold 10.2 20 |
        a hold 0 1800000000000.002; b hold 1800000000000.001 1800000000001 | overlap[2, 1]
        a hold 5.1 5.2 token=2; b hold 5.3 5.4 token=1 | fallen_token[2, 1]
        a hold -1e-999999999 0e999999999; b hold 1e-999999999 1 |
        b hold 9 20; a hold 0 10 | overlap[1, 2]
        a hold 0 10; b hold 5 5 | overlap[2, 1]
        a hold 0 10; b hold 0 0 |
        a hold 0 10; b hold 5 8 outcome="failed" |
        a hold 0 90 token=1; a hold 10 20 token=1; a hold 90 99 token=1 |
        a hold 0 90; b hold 10 50; a hold 20 30 | overlap[2, 1] overlap[3, 2]
        a hold 0 10 token=1; a hold 20 30 token=1 | repeated_token[2, 1]
        a hold 0 10 token=1; b hold 10 30 token="1" | repeated_token[2, 1]
        a hold 0 10 token=2; b hold 10 20 token=1 | fallen_token[2, 1]
        a hold 0 10 token=2; b hold 5 20 token=1 | overlap[2, 1]
        a hold 5 5 token=2; b hold 5 5 token=1 |
        a hold 0 1 token=9007199254740992; b hold 2 3 token=9007199254740993 |
        a hold 0 1 token=18446744073709551615; b hold 2 3 token=18446744073709551614 | fallen_token[2, 1]
        """)
    void locks(String story, String violations) throws IOException {
        assertViolations(story, violations);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        a write 0 5 value=1; b read 5 7 value=null |
        a write 5.1 5.2 value=1; b read 5.3 5.4 value=null | lost_write[1, 2]
        b read 5.1 5.2 value=1; a write 5.3 5.4 value=1 | unwritten_value[1]
        a write 0 5 value=1; b read 6 7 value=null; b read 8 9 value=null | lost_write[1, 2]
        a write 0 1 value=1; a write 2 3 value=2; a write 4 5 value=3; b read 6 7 value=1 | lost_write[2, 4] lost_write[3, 4]
        a write 0 1 value=1; a write 2 3 value=2; b read 4 5 value=1; b read 6 7 value=2 | stale_read[3, 2, 1]
        a write 0 1 value=1; a write 2 50 value=2; b read 4 5 value=2; b read 6 7 value=1 | stale_read[4, 3, 1]
        a write 0 1 value=1; a write 2 3 value=2; a write 4 5 value=1; b read 6 7 value=1 |
        a write 0 1 value=1; a write 2 50 value=2; c write 0 1 value=1; b read 4 5 value=2; b read 6 7 value=1 | stale_read[5, 4, 3]
        a write 0 1 value=1; a write 2 3 value=null; b read 4 5 value=null |
        a write 0 1 value=1; a write 2 3 value=null; b read 4 5 value=1 | lost_write[2, 3]
        a write 0 1 value=1 outcome="unknown"; b read 4 5 value=null; b read 90 91 value=1 |
        a write 0 1 value=1 outcome="unknown"; b read 4 5 value=1; b read 8 9 value=null | stale_read[3, 2]
        a write 0 1 value=1 outcome="failed"; b read 4 5 value=1 | failed_write_read[2, 1]
        a write 0 1 value=1; b read 4 5 value=7 outcome="unknown"; b read 6 7 outcome="failed"; b read 8 9 value=1 |
        b read 0 1 value=1; a write 2 3 value=1 | unwritten_value[1]
        a write 0 1 value=1; b read 2 3 value="1" | unwritten_value[2]
        a write 0 1 value={"x":[10],"y":2}; b read 2 3 value={"y":2.0,"x":[1e1]} |
        a write 0 1 value="null"; b read 2 3 value=null | lost_write[1, 2]
        a write 1800000000000 1.800000000001e12 value=1; b read 1800000000002.5 1800000000003 value=1 |
        """)
    void values(String story, String violations) throws IOException {
        assertViolations(story, violations);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        b read 50 60 value=1; b read 61 62 value=null |
        b read 45 50 value=null |
        b read 50.8 50.9 value=1 |
        b read 49.9 50.1 value=null |
        b read 49.8 49.9 value=null | lost_write[1, 2]
        b read 45 49 value=null | lost_write[1, 2]
        b read 51 52 value=1 | expired_read[2, 1]
        a write 10 11 value=1; b read 60 61 value=1 |
        a write 10 11 value=1; b read 60 61 value=null | lost_write[2, 3]
        a write 10 11 value=1 deadline_ms=20; b read 30 31 value=1 | expired_read[3, 2]
        a write 10 11 value=1 deadline_ms=90 outcome="unknown"; b read 60 61 value=1 |
        """)
    void aValueThatExpiresAt50(String story, String violations) throws IOException {
        assertViolations("a write 0 1 value=1 deadline_ms=50;" + story, violations);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        "key":"k", | `` | the field 'key' is missing
        "hold" | "write" | the field 'value' is missing
        "hold" | "cas" | 'op' must be "hold", "write" or "read", not "cas"
        "a" | null | 'client' must be a string or a number, not null
        :0 | :"0" | 'start_ms' must be a number, not "0"
        :0 | :1.5 | 'end_ms' (1) is before 'start_ms' (1.5)
        :1 | :1e999 | 'end_ms' must be a number of milliseconds between
        :1 | :1,"outcome":"info" | 'outcome' must be "ok", "failed" or "unknown", not "info"
        :1 | :1,"token":1.5 | 'token' must be a whole number, not 1.5
        :1 | :1,"key":"j" | the field 'key' appears twice
        :1 | :1e99999999999 | a number's exponent is too large
        :1 | :NaN | not valid JSON
        } | `` | not valid JSON
        } | }{} | not valid JSON
        { | [{ | not a JSON object
        """)
    void aBadLineIsNamedWithItsCause(String part, String replacement, String cause) {
        assertThatThrownBy(() -> read((HOLD + "\n\n" + HOLD.replace(part, replacement)).getBytes(UTF_8)))
                .isInstanceOf(BadLineException.class)
                .hasMessageStartingWith("line 3: " + cause);
    }

    @Test
    void endlessLinesDeepNestingAndBadBytesAreRefused() {
        String deep = Lines.json("a write 0 1 value=" + "[".repeat(100_000));

        assertThatThrownBy(() -> read(new byte[3 * Judge.LONGEST_LINE])).hasMessageStartingWith("line 1: too long");
        assertThatThrownBy(() -> read(deep.getBytes(UTF_8))).hasMessageStartingWith("line 1: not valid JSON");
        assertThatThrownBy(() -> read(Lines.json("é hold 0 1").getBytes(ISO_8859_1)))
                .hasMessage("line 1: not valid UTF-8");
    }

    @Test
    void aByteOrderMarkBlankLinesAndOtherFieldsAreFineAndKeysAreJudgedApart() throws IOException {
        String other = "{\"client\":7,\"op\":\"hold\",\"key\":\"j\",\"start_ms\":0,\"end_ms\":1,\"note\":{\"a\":[]}}";

        Judgement judgement = read(("\uFEFF" + HOLD + "\r\n \r\n" + other).getBytes(UTF_8));

        assertThat(judgement.verdict()).isEqualTo("safe");
        assertThat(judgement.operations()).map(Operation::line).containsExactly(1, 3);
    }

    @Test
    void aHistoryThatCouldShowNothingIsNotSafe() throws IOException {
        Judgement empty = read(new byte[0]);

        assertThat(empty.verdict()).isEqualTo("NO VERDICT: the history is empty");
        assertThat(empty.conclusion().exitStatus()).isEqualTo(3);
        assertThat(JudgementReport.json(empty).toString()).contains("\"violations\":null");
        assertThat(Lines.judge("a read 0 1 outcome=\"failed\"").conclusion().exitStatus())
                .isEqualTo(3);
        assertThat(Lines.judge("a write 0 1 value=1").verdict()).startsWith("unchecked");
    }

    @Test
    void timesAreReportedAsTheHistoryHasThem() throws IOException {
        Judgement judgement = Lines.judge("a hold 100 1800000000000.75; b hold 1800000000000.5 1800000000010");

        assertThat(JudgementReport.text(judgement)).contains("from 100 to 1800000000000.75 ms");
        assertThat(JudgementReport.json(judgement).toString()).contains("\"start_ms\":1800000000000.5}");
    }

    @Test
    void usersTextStaysText() throws IOException {
        Judgement judgement = Lines.judge("<b>\\u001b[2J write 0 1 value=\"<b>\\n\"; b read 2 3 value=null");

        assertThat(JudgementReport.text(judgement)).contains("client <b>\\u001b[2J wrote \"<b>\\u000a\"");
        assertThat(JudgementReport.json(judgement).toString()).contains("\"clients\":[\"<b>\\u001b[2J\",\"b\"]");
        assertThat(JudgementReport.html(judgement, "<b>", List.of("<b>")))
                .contains("&lt;b&gt;", "<rect class=\"violation\"")
                .doesNotContain("<b>", "\u001b");
    }

    @Test
    void theReportsOfALongHistoryOfManyClientsStaySmall() throws IOException {
        Judge judge = new Judge();
        for (int i = 0; i < 10_000; i++) {
            judge.add(Lines.json("client-" + i + " hold " + i + " " + (i + 2)));
        }
        Judgement judgement = judge.judge();

        assertThat(JudgementReport.text(judgement))
                .contains("Only 5 of the 9999 violations")
                .hasSizeLessThan(2000);
        assertThat(JudgementReport.html(judgement, "", List.of())).hasSizeLessThan(50_000);
    }

    private static Judgement read(byte[] bytes) throws IOException {
        Judge judge = new Judge();
        judge.addAll(new ByteArrayInputStream(bytes));
        return judge.judge();
    }

    private static void assertViolations(String story, String violations) throws IOException {
        Judgement judgement = Lines.judge(story);

        assertThat(Lines.violations(judgement)).isEqualTo(violations == null ? "" : violations);
        assertThat(judgement.conclusion().exitStatus()).isEqualTo(violations == null ? 0 : 1);
    }
}
