/** Clients' connections, from arriving bytes to leaving replies, whatever carries them. */
@NullMarked
package dev.ebb.server.clients;

import org.jspecify.annotations.NullMarked;
