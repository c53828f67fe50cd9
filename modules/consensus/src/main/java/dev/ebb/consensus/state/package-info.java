/** One group, one state: the users, scripts and settings that go through the log. */
@NullMarked
package dev.ebb.consensus.state;

import org.jspecify.annotations.NullMarked;
