/** The drill on ways to take, keep and release a lock on one server. */
@NullMarked
package dev.ebb.lab.drills.locks;

import org.jspecify.annotations.NullMarked;
