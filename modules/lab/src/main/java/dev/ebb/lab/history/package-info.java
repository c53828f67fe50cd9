/** What a drill's clients and nodes did, and the checks that judge it from that alone. */
@NullMarked
package dev.ebb.lab.history;

import org.jspecify.annotations.NullMarked;
