package dev.ebb.server.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;

/** For the fuzzer: any text is refused with a message, or gives settings that a rewritten file gives again. */
public final class ConfigTarget {
    private ConfigTarget() {}

    public static void fuzzerTestOneInput(byte[] bytes) throws IOException, ConfigException {
        Directives given;
        try {
            given = load(bytes);
        } catch (ConfigException | IOException e) {
            assertThat(e.getMessage()).isNotBlank().doesNotContain("\n", "\r");
            return;
        }
        Directives reread = load(new ConfigRewrite(new ConfigText("fuzz", List.of(), "\n"))
                .toMatch(given)
                .toBytes());

        assertThat(values(reread)).isEqualTo(values(given));
    }

    /** Applies each line itself, so that {@code include} opens no file. */
    private static Directives load(byte[] bytes) throws IOException, ConfigException {
        Directives directives = new Sample().directives;
        ConfigText text = ConfigText.read("fuzz", new ByteArrayInputStream(bytes));
        for (int i = 0; i < text.lines().size(); i++) {
            Setting setting = text.settingAt(i);
            if (setting != null) {
                setting.applyTo(directives);
            }
        }
        return directives;
    }

    private static List<List<String>> values(Directives directives) {
        return directives.all().stream().map(Directive::words).toList();
    }
}
