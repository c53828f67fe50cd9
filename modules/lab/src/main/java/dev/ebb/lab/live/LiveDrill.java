package dev.ebb.lab.live;

import java.util.List;

/**
 * What a drill does on an existing deployment.
 *
 * @param variants the first that the deployment can run is the default
 */
public record LiveDrill(String name, List<LiveVariant> variants) {}
