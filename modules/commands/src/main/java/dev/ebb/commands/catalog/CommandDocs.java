package dev.ebb.commands.catalog;

import dev.ebb.base.settings.Syntaxes;
import dev.ebb.commands.Command;
import dev.ebb.commands.declaration.Argument;
import dev.ebb.resp.RespWriter;
import java.util.List;
import java.util.stream.Stream;

/** Commands as COMMAND DOCS describes them. */
final class CommandDocs {
    private CommandDocs() {}

    static void write(List<Command> commands, RespWriter reply) {
        reply.map(commands.size());
        for (Command command : commands) {
            List<Argument> arguments =
                    command.subcommands().isEmpty() ? command.usage().parts() : List.of();
            reply.bulk(command.name());
            reply.map(arguments.isEmpty() && command.subcommands().isEmpty() ? 2 : 3);
            field("summary", command.summary(), reply);
            field("group", Syntaxes.spell(command.group()), reply);
            writeArguments(arguments, reply);
            if (!command.subcommands().isEmpty()) {
                reply.bulk("subcommands");
                write(command.subcommands(), reply);
            }
        }
    }

    private static void writeArguments(List<Argument> arguments, RespWriter reply) {
        if (!arguments.isEmpty()) {
            reply.bulk("arguments");
            reply.array(arguments.size());
            arguments.forEach(argument -> write(argument, reply));
        }
    }

    private static void write(Argument argument, RespWriter reply) {
        boolean isToken = argument.kind() == Argument.Kind.PURE_TOKEN;
        reply.map(isToken || !argument.parts().isEmpty() ? 4 : 3);
        field("name", argument.name(), reply);
        field("type", Syntaxes.spell(argument.kind()), reply);
        if (isToken) {
            field("token", argument.text(), reply);
        }
        reply.bulk("flags");
        CommandInfo.writeSet(
                Stream.of(argument.optional() ? "optional" : "", argument.multiple() ? "multiple" : "")
                        .filter(flag -> !flag.isEmpty())
                        .toList(),
                reply);
        writeArguments(argument.parts(), reply);
    }

    private static void field(String name, String value, RespWriter reply) {
        reply.bulk(name);
        reply.bulk(value);
    }
}
