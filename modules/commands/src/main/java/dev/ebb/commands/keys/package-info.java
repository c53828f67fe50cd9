/** Commands on keys of any type, and on whole databases. */
@NullMarked
package dev.ebb.commands.keys;

import org.jspecify.annotations.NullMarked;
