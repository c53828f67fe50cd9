/** Configuration directives. Each module declares its own, and the server parses, shows and rewrites them. */
@NullMarked
package dev.ebb.base.settings;

import org.jspecify.annotations.NullMarked;
