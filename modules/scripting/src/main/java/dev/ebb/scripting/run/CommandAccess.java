package dev.ebb.scripting.run;

import dev.ebb.commands.Admission;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Executor;
import dev.ebb.commands.Restrictions;
import dev.ebb.commands.acl.AccessControl;

/** What a script needs to find a command, have it admitted, and run it. */
public record CommandAccess(
        CommandTable table, Admission admission, Restrictions restrictions, AccessControl rights, Executor executor) {}
