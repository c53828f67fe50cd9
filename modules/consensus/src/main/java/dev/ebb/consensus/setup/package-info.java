/** The directives of consensus mode, and those that it rules out. */
@NullMarked
package dev.ebb.consensus.setup;

import org.jspecify.annotations.NullMarked;
