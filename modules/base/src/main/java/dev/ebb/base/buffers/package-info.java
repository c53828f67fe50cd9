/** Buffers as chains of pooled chunks, under one account. */
@NullMarked
package dev.ebb.base.buffers;

import org.jspecify.annotations.NullMarked;
