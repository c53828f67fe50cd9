/** Tests of the built product, through real processes and real clients. */
@NullMarked
package dev.ebb.it;

import org.jspecify.annotations.NullMarked;
