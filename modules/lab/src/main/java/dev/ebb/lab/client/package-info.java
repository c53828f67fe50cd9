/** A small blocking client, for tools that talk to a running server. */
@NullMarked
package dev.ebb.lab.client;

import org.jspecify.annotations.NullMarked;
