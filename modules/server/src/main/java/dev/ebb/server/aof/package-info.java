/** The AOF's place in a server: its command, its refusal of writes, and its hold on replies. */
@NullMarked
package dev.ebb.server.aof;

import org.jspecify.annotations.NullMarked;
