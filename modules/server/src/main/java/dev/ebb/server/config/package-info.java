/** Reads, shows, changes and rewrites the directives that the modules declare. */
@NullMarked
package dev.ebb.server.config;

import org.jspecify.annotations.NullMarked;
