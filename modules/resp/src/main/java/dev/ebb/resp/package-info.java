/** RESP2 and RESP3: bytes in and bytes out, with no socket in sight. */
@NullMarked
package dev.ebb.resp;

import org.jspecify.annotations.NullMarked;
