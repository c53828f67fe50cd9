/** The data types, each as the operations that commands need. */
@NullMarked
package dev.ebb.keyspace.types;

import org.jspecify.annotations.NullMarked;
