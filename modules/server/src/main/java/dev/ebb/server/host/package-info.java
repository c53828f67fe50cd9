/** What the server takes from its machine: files, threads, the log and figures about the process. */
@NullMarked
package dev.ebb.server.host;

import org.jspecify.annotations.NullMarked;
