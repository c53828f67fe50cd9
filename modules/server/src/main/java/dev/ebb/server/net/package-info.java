/** The sockets, on Netty. */
@NullMarked
package dev.ebb.server.net;

import org.jspecify.annotations.NullMarked;
