package dev.ebb.commands.geo;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.OW;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.commands.geo.Area.Hit;
import dev.ebb.commands.zsets.SortedSets;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.zsets.Scored;
import dev.ebb.resp.Request;
import dev.ebb.resp.RespWriter;
import java.util.List;

/** Finding the places within a circle or a box. */
public final class SearchCommands {
    private static final KeyEvent GEOSEARCHSTORE = SortedSets.event("geosearchstore");
    private static final KeyEvent GEORADIUSSTORE = SortedSets.event("georadiusstore");

    private static final String UNIT = " <M | KM | FT | MI>";
    private static final String AREA = " <FROMMEMBER member | FROMLONLAT longitude latitude> <BYRADIUS radius" + UNIT
            + " | BYBOX width height" + UNIT + ">";
    private static final String ORDER = " [ASC | DESC] [COUNT count [ANY]]";
    private static final String DETAILS = " [WITHCOORD] [WITHDIST] [WITHHASH]";
    private static final String FROM_POINT = " key longitude latitude radius" + UNIT + ORDER + DETAILS;
    private static final String FROM_MEMBER = " key member radius" + UNIT + ORDER + DETAILS;

    private SearchCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                reading("GEOSEARCH key" + AREA + ORDER + DETAILS, SearchForm.SEARCH)
                        .summary("Returns the places within a circle or a box."),
                Command.of("GEOSEARCHSTORE destination source" + AREA + ORDER + " [STOREDIST]")
                        .summary("Stores the places within a circle or a box.")
                        .flags(WRITE, DENYOOM)
                        .keys(Keys.at(1, OW, UPDATE), Keys.at(2, RO, ACCESS))
                        .handler(call -> search(call, SearchForm.SEARCH_STORE)),
                maybeStoring("GEORADIUS" + FROM_POINT, SearchForm.RADIUS)
                        .summary("Returns or stores the places within a distance of a point."),
                reading("GEORADIUS_RO" + FROM_POINT, SearchForm.RADIUS_READ_ONLY)
                        .summary("Returns the places within a distance of a point."),
                maybeStoring("GEORADIUSBYMEMBER" + FROM_MEMBER, SearchForm.MEMBER_RADIUS)
                        .summary("Returns or stores the places within a distance of a member."),
                reading("GEORADIUSBYMEMBER_RO" + FROM_MEMBER, SearchForm.MEMBER_RADIUS_READ_ONLY)
                        .summary("Returns the places within a distance of a member."));
    }

    private static Command.Declaration reading(String usage, SearchForm form) {
        return Command.of(usage).flags(READONLY).keys(Keys.at(1, RO, ACCESS)).handler(call -> search(call, form));
    }

    private static Command.Declaration maybeStoring(String usage, SearchForm form) {
        return Command.of(usage + " [STORE key | STOREDIST key]")
                .flags(WRITE, DENYOOM)
                .keys(Keys.at(1, RO, ACCESS), Keys.optional(request -> destinationIn(request, form), OW, UPDATE))
                .handler(call -> search(call, form));
    }

    /** Of several destinations, the last counts. */
    private static int destinationIn(Request request, SearchForm form) {
        int found = 0;
        int next = form.firstOption();
        while (next + 1 < request.size()) {
            Slice word = request.get(next++);
            if (word.is("store") || word.is("storedist")) {
                found = next++;
            }
        }
        return found;
    }

    private static void search(Call call, SearchForm form) {
        SearchQuery query = new SearchQuery(call, form);
        List<Hit> hits = query.run();
        Slice destination = query.destination();
        if (destination == null) {
            call.reply().array(hits.size());
            hits.forEach(hit -> write(call.reply(), hit, query));
        } else {
            List<Scored> members = hits.stream().map(query::toStore).toList();
            // Sines differ in their last bit between machines, so the stream gets the result instead of the search.
            SortedSets.storeAndStateResult(
                    call, destination, members, form.namesItsArea() ? GEOSEARCHSTORE : GEORADIUSSTORE);
        }
    }

    private static void write(RespWriter reply, Hit hit, SearchQuery query) {
        if (!query.details().isEmpty()) {
            reply.array(1L + query.details().size());
        }
        reply.bulk(hit.name());
        for (SearchQuery.Detail detail : query.details()) {
            switch (detail) {
                case DISTANCE -> reply.bulk(query.unit().show(hit.meters()));
                case HASH -> reply.integer((long) hit.score());
                case COORDINATES -> Point.ofScore(hit.score()).writeTo(reply);
            }
        }
    }
}
