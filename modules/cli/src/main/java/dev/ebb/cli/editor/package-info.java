/** The line editor of {@code ebb cli}'s prompt: history, completion and hints, on JLine. */
@NullMarked
package dev.ebb.cli.editor;

import org.jspecify.annotations.NullMarked;
