/** Loading an AOF, and telling a torn tail from damage. */
@NullMarked
package dev.ebb.aof.recovery;

import org.jspecify.annotations.NullMarked;
