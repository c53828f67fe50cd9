package dev.ebb.it.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EmbeddingPagesIT {
    @ParameterizedTest
    @CsvSource({
        "spring-boot.md, @SpringBootTest, examples/spring-boot-4/src/test/java/com/example/shop/CodesTest.java",
        "embedding.md, @Test, it-tests/src/test/java/dev/ebb/it/embedded/EmbeddedGroupsIT.java"
    })
    void aPageShowsATestAsItRuns(String page, String firstLine, String test) throws IOException {
        Path checkout = Path.of(System.getProperty("ebb.checkout"));
        String text = Files.readString(checkout.resolve("docs").resolve(page));
        int start = text.indexOf("```java\n" + firstLine) + "```java\n".length();
        String example = text.substring(start, text.indexOf("```", start));

        assertThat(example).startsWith(firstLine);
        assertThat(Files.readString(checkout.resolve(test))).containsIgnoringWhitespaces(example);
    }
}
