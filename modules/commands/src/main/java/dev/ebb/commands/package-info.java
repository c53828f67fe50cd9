/** The path of a request from its words to its reply: look-up, admission, execution and effects. */
@NullMarked
package dev.ebb.commands;

import org.jspecify.annotations.NullMarked;
