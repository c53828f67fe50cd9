/** The drills themselves, a package for each subject. */
@NullMarked
package dev.ebb.lab.drills;

import org.jspecify.annotations.NullMarked;
