/** A small blocking client, for the tools and the lab. It talks to Ebb, Redis or Valkey, sharded or not. */
@NullMarked
package dev.ebb.client;

import org.jspecify.annotations.NullMarked;
