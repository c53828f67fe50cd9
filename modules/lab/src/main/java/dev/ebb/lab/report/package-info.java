/** A drill's result as text, as JSON and as a web page. */
@NullMarked
package dev.ebb.lab.report;

import org.jspecify.annotations.NullMarked;
