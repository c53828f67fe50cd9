/** Runs a new server's work on throwaway servers first, so that the JIT compiler is done with it when clients need it. */
@NullMarked
package dev.ebb.server.warmup;

import org.jspecify.annotations.NullMarked;
