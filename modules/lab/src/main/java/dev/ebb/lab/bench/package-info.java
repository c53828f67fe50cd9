/** Measures any RESP server's throughput and memory, beside others in the same run. */
@NullMarked
package dev.ebb.lab.bench;

import org.jspecify.annotations.NullMarked;
