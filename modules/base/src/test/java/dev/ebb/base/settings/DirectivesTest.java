package dev.ebb.base.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DirectivesTest {
    private enum Pace {
        SLOW,
        VERY_FAST
    }

    private final Directives directives = new Directives();
    private final Directive<Long> size = directives.size("size", 0, 0, "").alias("old-size");
    private final Directive<List<String>> pairs = directives.declare(
            "pairs",
            new ListSyntax<>(
                    "name value ...", 2, true, words -> String.join("=", words), pair -> List.of(pair.split("="))),
            List.of("by=default"),
            "");

    @BeforeEach
    void declare() {
        directives.yesNo("flag", false, "");
        directives.integer("count", 5, 1, 10, "");
        directives.choice("pace", Pace.SLOW, "");
        directives.text("text", "", "");
        directives.declare("file", Syntaxes.fileName(), "a", "");
    }

    @ParameterizedTest
    @CsvSource({
        "size,7,7",
        "size,7b,7",
        "size,1k,1000",
        "size,1KB,1024",
        "size,2m,2000000",
        "OLD-SIZE,3Gb,3221225472",
        "flag,YES,yes",
        "count,10,10",
        "pace,Very-Fast,very-fast",
        "text,two words,two words",
        "file,my dump.rdb,my dump.rdb"
    })
    void aValueReadsBackInItsPlainForm(String name, String given, String plain) {
        directives.find(name).assign(given);
        assertThat(directives.find(name).words()).containsExactly(plain);
    }

    @ParameterizedTest
    @CsvSource({
        "size,-1,memory value",
        "size,1.5gb,memory value",
        "size,9999999999gb,memory value",
        "flag,true,must be 'yes' or 'no'",
        "count,11,between 1 and 10",
        "count,4294967297,between 1 and 10",
        "count,'',into an integer",
        "pace,fast,'slow, very-fast'",
        "file,../a,just a filename",
        "file,..,just a filename",
        "pairs,a b c,it takes name value",
        "pairs,a \"b,unbalanced quotes"
    })
    void aBadValueIsExplainedAndChangesNothing(String name, String given, String complaint) {
        Directive<?> directive = directives.find(name);
        assertThatThrownBy(() -> directive.assign(given))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(complaint);
        assertThat(directive.words()).isEqualTo(directive.defaultWords());
    }

    @Test
    void theLastLineWinsAndTakesOneWord() {
        size.configure(List.of("1"));
        size.configure(List.of("2"));
        assertThat(size.get()).isEqualTo(2);
        assertThatThrownBy(() -> size.configure(List.of("3", "mb"))).hasMessageContaining("wrong number of arguments");
    }

    @Test
    void linesOfAListReplaceTheDefaultAndThenAddUpUntilAnEmptyOne() {
        pairs.configure(List.of("a", "1"));
        pairs.configure(List.of("b", "2"));
        assertThat(pairs.get()).containsExactly("a=1", "b=2");
        pairs.configure(List.of(""));
        assertThat(pairs.get()).isEmpty();
    }

    @Test
    void anAssignmentReplacesAListAndCanBeUndone() {
        Runnable undo = pairs.assign("a 1 \"b c\" 2");
        assertThat(pairs.get()).containsExactly("a=1", "b c=2");
        undo.run();
        assertThat(pairs.get()).containsExactly("by=default");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " "})
    void aBlankAssignmentEmptiesAList(String blank) {
        pairs.assign(blank);
        assertThat(pairs.get()).isEmpty();
    }

    @Test
    void aNameIsDeclaredOnce() {
        assertThatThrownBy(() -> directives.text("old-size", "", "")).hasMessage("old-size is declared twice");
        assertThatThrownBy(() -> size.alias("pairs")).hasMessage("pairs is declared twice");
        assertThat(directives.find("unknown")).isNull();
    }
}
