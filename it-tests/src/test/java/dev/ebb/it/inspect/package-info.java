/** {@code ebb inspect}, and the sources that all data tools read. */
@NullMarked
package dev.ebb.it.inspect;

import org.jspecify.annotations.NullMarked;
