/** One server: its parts put together, its loop, and its process. */
@NullMarked
package dev.ebb.server;

import org.jspecify.annotations.NullMarked;
