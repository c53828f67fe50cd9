/** The vocabulary in which a command declares its syntax, its flags and its keys. */
@NullMarked
package dev.ebb.commands.declaration;

import org.jspecify.annotations.NullMarked;
