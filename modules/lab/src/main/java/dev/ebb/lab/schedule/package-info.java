/** The faults of a custom drill and their times: read from a file, or made up from a seed. */
@NullMarked
package dev.ebb.lab.schedule;

import org.jspecify.annotations.NullMarked;
