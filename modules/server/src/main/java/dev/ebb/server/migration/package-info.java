/** Moving keys to another server. */
@NullMarked
package dev.ebb.server.migration;

import org.jspecify.annotations.NullMarked;
