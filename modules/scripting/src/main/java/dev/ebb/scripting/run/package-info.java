/** What happens while a script runs: its commands, its reply, and the watch on its time. */
@NullMarked
package dev.ebb.scripting.run;

import org.jspecify.annotations.NullMarked;
