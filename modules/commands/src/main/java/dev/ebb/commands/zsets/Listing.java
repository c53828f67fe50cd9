package dev.ebb.commands.zsets;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.options.Ranks;
import dev.ebb.keyspace.zsets.SortedSetValue;
import dev.ebb.resp.RespWriter;

/** The ways in which a reply lists members. */
enum Listing {
    NAMES,
    /** Each name, and then its score. */
    FLAT,
    /** An array for each name and its score. */
    PAIRS;

    static Listing of(Call call, boolean withScores) {
        if (!withScores) {
            return NAMES;
        }
        return call.reply().isResp3() ? PAIRS : FLAT;
    }

    int elementsEach() {
        return this == FLAT ? 2 : 1;
    }

    void write(RespWriter reply, Slice name, double score) {
        if (this == PAIRS) {
            reply.array(2);
        }
        reply.bulk(name);
        if (this != NAMES) {
            reply.real(score);
        }
    }

    void writeMembers(RespWriter reply, SortedSetValue set, Ranks ranks, boolean descending) {
        set.visit(ranks.first(), ranks.count(), descending, (name, score) -> {
            write(reply, name, score);
            return true;
        });
    }

    void writeArray(RespWriter reply, SortedSetValue set, Ranks ranks, boolean descending) {
        reply.array(ranks.count() * elementsEach());
        writeMembers(reply, set, ranks, descending);
    }
}
