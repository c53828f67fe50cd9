/** Moves a running Redis or Valkey to a running Ebb. {@link dev.ebb.tools.migrate.MigrationRun} has the steps. */
@NullMarked
package dev.ebb.tools.migrate;

import org.jspecify.annotations.NullMarked;
