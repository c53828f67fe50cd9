/** RDB files for operators and their tools, which hold only what the group has committed. */
@NullMarked
package dev.ebb.consensus.backup;

import org.jspecify.annotations.NullMarked;
