/** Certificates, keys, and the encryption of connections. */
@NullMarked
package dev.ebb.server.tls;

import org.jspecify.annotations.NullMarked;
