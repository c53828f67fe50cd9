/** The same random commands to Ebb and to a real Redis, which have to answer alike. */
@NullMarked
package dev.ebb.it.differential;

import org.jspecify.annotations.NullMarked;
