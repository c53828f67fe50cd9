package dev.ebb.lab.live;

import dev.ebb.lab.discovery.Locator;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * What a drill does on an existing deployment.
 *
 * @param variants the first that the deployment can run is the default
 */
public record LiveDrill(String name, List<LiveVariant> variants) {
    /**
     * @param chosen empty for the default
     * @throws IOException if the deployment cannot run one of them
     */
    List<LiveVariant> variantsToRun(List<LiveVariant> chosen, Locator locator) throws IOException {
        List<LiveVariant> toRun = chosen.isEmpty() ? List.of(defaultFor(locator)) : chosen;
        for (LiveVariant variant : toRun) {
            Optional<String> need = variant.unmetNeed(locator);
            if (need.isPresent()) {
                throw new IOException(name + ", variant " + variant.name() + ", needs " + need.get());
            }
        }
        return toRun;
    }

    private LiveVariant defaultFor(Locator locator) {
        return variants.stream()
                .filter(variant -> variant.unmetNeed(locator).isEmpty())
                .findFirst()
                .orElse(variants.get(0));
    }
}
