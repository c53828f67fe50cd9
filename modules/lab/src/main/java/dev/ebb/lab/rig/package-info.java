/** The processes, links and clients of one run of a drill. */
@NullMarked
package dev.ebb.lab.rig;

import org.jspecify.annotations.NullMarked;
