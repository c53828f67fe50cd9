package dev.ebb.commands.strings;

import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.RO;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.resp.RespWriter;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The longest subsequence that two strings share. */
public final class LcsCommand {
    private LcsCommand() {}

    public static List<Command.Declaration> all() {
        return List.of(Command.of("LCS key1 key2 [LEN] [IDX] [MINMATCHLEN min-match-len] [WITHMATCHLEN]")
                .summary("Finds the longest subsequence that two strings share.")
                .flags(READONLY)
                .keys(Keys.range(1, 2, 1, RO, ACCESS))
                .handler(LcsCommand::lcs));
    }

    private static void lcs(Call call) {
        Slice one = bytesOf(call, 1);
        Slice other = bytesOf(call, 2);
        Set<String> switches = new HashSet<>();
        long minLength = 0;
        for (int i = 3; i < call.size(); i++) {
            switch (call.keyword(i)) {
                case "len", "idx", "withmatchlen" -> switches.add(call.keyword(i));
                case "minmatchlen" -> minLength = call.integer(++i);
                default -> throw Errors.syntax();
            }
        }
        if (switches.containsAll(Set.of("len", "idx"))) {
            throw Errors.of("If you want both the length and indexes, please just use IDX.");
        }
        if (CommonSubsequence.tableCells(one, other) > call.maxStringBytes() / Integer.BYTES) {
            throw Errors.of("Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");
        }
        CommonSubsequence common = new CommonSubsequence(one, other);
        if (switches.contains("idx")) {
            replyWithRuns(call.reply(), common, minLength, switches.contains("withmatchlen"));
        } else if (switches.contains("len")) {
            call.reply().integer(common.length());
        } else {
            call.reply().bulk(common.bytes());
        }
    }

    private static void replyWithRuns(RespWriter reply, CommonSubsequence common, long minLength, boolean withLengths) {
        List<CommonSubsequence.Run> runs =
                common.runs().stream().filter(run -> run.length() >= minLength).toList();
        reply.map(2);
        reply.bulk("matches");
        reply.array(runs.size());
        for (CommonSubsequence.Run run : runs) {
            reply.array(withLengths ? 3 : 2);
            for (int start : new int[] {run.startInOne(), run.startInOther()}) {
                reply.array(2);
                reply.integer(start);
                reply.integer(start + run.length() - 1L);
            }
            if (withLengths) {
                reply.integer(run.length());
            }
        }
        reply.bulk("len");
        reply.integer(common.length());
    }

    private static Slice bytesOf(Call call, int index) {
        Value value = call.database().find(call.word(index));
        if (value instanceof StringValue string) {
            return string.bytes().copy();
        }
        if (value != null) {
            throw Errors.of("The specified keys must contain string values");
        }
        return new Slice();
    }
}
