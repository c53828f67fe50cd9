/** Where the tools read data from: the files of a server, or a running one. A source is only ever read. */
@NullMarked
package dev.ebb.tools.sources;

import org.jspecify.annotations.NullMarked;
