package dev.ebb.lab.cluster;

import dev.ebb.lab.links.LinkEnds;
import dev.ebb.lab.links.LinkFaults;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Faults as properties: {@code cut/node-1/node-2=true} and {@code delay-ms/node-1/node-3=200}. */
final class FaultsFormat implements PropertiesFile.Format<LinkFaults> {
    private static final String CUT = "cut";
    private static final String DELAY = "delay-ms";
    private static final Pattern KEY = Pattern.compile("(" + CUT + "|" + DELAY + ")/(.+)/(.+)");

    @Override
    public Properties encode(LinkFaults faults) {
        var saved = new Properties();
        faults.cuts().forEach(pair -> saved.setProperty(key(CUT, pair), "true"));
        faults.delays().forEach((pair, delay) -> saved.setProperty(key(DELAY, pair), Long.toString(delay.toMillis())));
        return saved;
    }

    @Override
    public LinkFaults decode(Properties saved) {
        Set<LinkEnds> cuts = new HashSet<>();
        Map<LinkEnds, Duration> delays = new HashMap<>();
        for (String key : saved.stringPropertyNames()) {
            Matcher parts = KEY.matcher(key);
            if (!parts.matches()) {
                throw new IllegalArgumentException(key + " is not a fault");
            }
            var pair = new LinkEnds(parts.group(2), parts.group(3));
            if (parts.group(1).equals(CUT)) {
                cuts.add(pair);
            } else {
                delays.put(pair, Duration.ofMillis(Long.parseLong(saved.getProperty(key))));
            }
        }
        return new LinkFaults(cuts, delays);
    }

    private static String key(String fault, LinkEnds pair) {
        return String.join("/", fault, pair.one(), pair.other());
    }
}
