/** Users, their passwords, and what each may do. */
@NullMarked
package dev.ebb.commands.acl;

import org.jspecify.annotations.NullMarked;
