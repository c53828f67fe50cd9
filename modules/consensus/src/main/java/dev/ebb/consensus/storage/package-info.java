/**
 * A member's files, read without Ratis: whether a crash explains their state, and what becomes of them if none does.
 *
 * <p>Ratis takes a log that has lost its end for a shorter log. A member that voted with such a log could elect a leader
 * that lacks acknowledged writes, so every folder passes an {@link dev.ebb.consensus.storage.Audit} before Ratis sees it.
 */
@NullMarked
package dev.ebb.consensus.storage;

import org.jspecify.annotations.NullMarked;
