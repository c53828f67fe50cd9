package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the manual together: its links lead somewhere, and its index leaves no page out. */
class ManualTest {
    private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^```.*?^```");
    private static final Pattern CODE_SPAN = Pattern.compile("`[^`\\n]*`");
    private static final Pattern LOCAL_LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]+))?\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)");

    private record Link(Path page, Path target, String anchor) {}

    private final Path readme = Programs.checkout().resolve("README.md").normalize();

    @Test
    void everyLinkLeadsToAFileAndToAHeadingInIt() throws IOException {
        List<Link> broken = new ArrayList<>();
        for (Path page : Stream.concat(Stream.of(readme), pages().stream()).toList()) {
            for (Link link : linksOn(page)) {
                if (!Files.exists(link.target)
                        || (link.anchor != null && !anchorsOn(link.target).contains(link.anchor))) {
                    broken.add(link);
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void theIndexListsEveryPage() throws IOException {
        assertThat(linksOn(readme)).map(Link::target).containsAll(pages());
    }

    private List<Path> pages() throws IOException {
        try (Stream<Path> files = Files.list(readme.resolveSibling("docs"))) {
            return files.filter(file -> file.toString().endsWith(".md")).toList();
        }
    }

    private static List<Link> linksOn(Path page) throws IOException {
        return LOCAL_LINK
                .matcher(CODE_SPAN.matcher(proseOf(page)).replaceAll(""))
                .results()
                .map(link -> new Link(
                        page,
                        link.group(1).isEmpty()
                                ? page
                                : page.resolveSibling(link.group(1)).normalize(),
                        link.group(2)))
                .toList();
    }

    /** GitHub makes an anchor of a heading's words, in lower case and joined by hyphens. */
    private static List<String> anchorsOn(Path page) throws IOException {
        return HEADING.matcher(proseOf(page))
                .results()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private static String proseOf(Path page) throws IOException {
        return CODE_BLOCK.matcher(Files.readString(page)).replaceAll("");
    }
}
