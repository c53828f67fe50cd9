package dev.ebb.commands.clients;

import static dev.ebb.commands.declaration.Flag.ADMIN;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.ReplyMode;
import dev.ebb.commands.options.Labels;
import java.util.List;
import java.util.function.Consumer;

/** What a client asks and says about its own connection. */
public final class OwnClientCommands {
    private OwnClientCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                own(
                        "ID",
                        "Returns this connection's number.",
                        call -> call.reply().integer(call.session().id())),
                own(
                        "INFO",
                        "Describes this connection.",
                        call -> call.reply().verbatim(new ClientFields(call.session(), call.nowMs()).line())),
                own("GETNAME", "Returns this connection's name.", OwnClientCommands::getname),
                own("SETNAME connection-name", "Names this connection.", OwnClientCommands::setname),
                own(
                        "SETINFO <LIB-NAME libname | LIB-VER libver>",
                        "Says which library is connected.",
                        OwnClientCommands::setinfo),
                own("REPLY <ON | OFF | SKIP>", "Turns replies on or off, or skips the next.", OwnClientCommands::reply),
                own(
                        "NO-TOUCH <ON | OFF>",
                        "Keeps this connection's reads from counting as uses of keys.",
                        OwnClientCommands::noTouch),
                own("NO-EVICT <ON | OFF>", "Exempts this client from maxmemory-clients.", OwnClientCommands::noEvict)
                        .flags(ADMIN));
    }

    private static Command.Declaration own(String usage, String summary, Consumer<Call> handler) {
        return Command.of("CLIENT|" + usage)
                .summary(summary)
                .flags(NOSCRIPT, LOADING, STALE, UNGATED)
                .handler(handler);
    }

    private static void getname(Call call) {
        call.reply()
                .bulkOrNil(
                        call.session().name().isEmpty()
                                ? null
                                : Slice.of(call.session().name()));
    }

    private static void setname(Call call) {
        call.session().name(Labels.clientName(call.text(2)));
        call.reply().ok();
    }

    private static void setinfo(Call call) {
        if (!call.is(2, "lib-name") && !call.is(2, "lib-ver")) {
            throw Errors.of("Unrecognized option '" + call.text(2) + "'");
        }
        String value = Labels.checked(call.text(3), call.text(2));
        ClientLibrary.set(call.session(), call.keyword(2), value);
        call.reply().ok();
    }

    private static void reply(Call call) {
        call.session()
                .replyMode(
                        switch (call.keyword(2)) {
                            case "on" -> ReplyMode.ON;
                            case "off" -> ReplyMode.OFF;
                            case "skip" ->
                                call.session().replyMode() == ReplyMode.OFF
                                        ? ReplyMode.OFF
                                        : ReplyMode.SKIP_THIS_AND_NEXT;
                            default -> throw Errors.syntax();
                        });
        call.reply().ok();
    }

    private static void noTouch(Call call) {
        call.session().touchesKeys(!isOn(call));
        call.reply().ok();
    }

    private static void noEvict(Call call) {
        call.session().setEvictable(!isOn(call));
        call.reply().ok();
    }

    private static boolean isOn(Call call) {
        if (!call.is(2, "on") && !call.is(2, "off")) {
            throw Errors.syntax();
        }
        return call.is(2, "on");
    }
}
