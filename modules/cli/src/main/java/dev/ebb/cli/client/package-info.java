/** {@code ebb cli}: commands from the arguments or a prompt, and replies printed as redis-cli prints them. */
@NullMarked
package dev.ebb.cli.client;

import org.jspecify.annotations.NullMarked;
