/** Real client libraries, used as applications use them. */
@NullMarked
package dev.ebb.it.clients;

import org.jspecify.annotations.NullMarked;
