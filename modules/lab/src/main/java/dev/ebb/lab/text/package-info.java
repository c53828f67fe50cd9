/** Tables for people and JSON for programs. */
@NullMarked
package dev.ebb.lab.text;

import org.jspecify.annotations.NullMarked;
