package dev.ebb.commands.geo;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.commands.geo.Area.Hit;
import dev.ebb.keyspace.zsets.Scored;
import dev.ebb.keyspace.zsets.SortedSetValue;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The arguments of GEOSEARCH and the GEORADIUS family. */
final class SearchQuery {
    /** What a reply can add to each name, in the order that it does. */
    enum Detail {
        DISTANCE,
        HASH,
        COORDINATES
    }

    private static final Comparator<Hit> NEAREST_FIRST = Comparator.comparingDouble(Hit::meters);

    private final Call call;
    private final SearchForm form;
    private final @Nullable SortedSetValue places;
    private final Set<Detail> details = EnumSet.noneOf(Detail.class);
    private @Nullable Point center;
    private boolean fromMember;
    private @Nullable Shape shape;
    private @Nullable Comparator<Hit> order;
    private long count = Long.MAX_VALUE;
    private boolean hasCount;
    private boolean takesAny;
    private @Nullable Slice destination;
    private boolean storesDistances;

    SearchQuery(Call call, SearchForm form) {
        this.call = call;
        this.form = form;
        places = call.find(form.sourceIndex(), SortedSetValue.TYPE);
        if (form == SearchForm.SEARCH_STORE) {
            destination = call.word(1);
        } else if (form.startsAtMember()) {
            center = memberAt(2);
            shape = places == null ? null : Shape.Circle.parse(call, 3);
        } else if (!form.namesItsArea()) {
            center = Point.parse(call, 2);
            shape = Shape.Circle.parse(call, 4);
        }
        int next = form.firstOption();
        while (next < call.size()) {
            next += 1 + takeOption(next);
        }
        check();
    }

    List<Hit> run() {
        if (places == null) {
            return List.of();
        }
        Area area = new Area(requireNonNull(center), requireNonNull(shape));
        List<Hit> hits = area.search(places, takesAny ? count : Long.MAX_VALUE);
        if (order != null || (hasCount && !takesAny)) {
            hits.sort(order == null ? NEAREST_FIRST : order);
        }
        return hits.subList(0, (int) Math.min(count, hits.size()));
    }

    Set<Detail> details() {
        return details;
    }

    /** Known whenever there are hits. */
    DistanceUnit unit() {
        return requireNonNull(shape).unit();
    }

    @Nullable
    Slice destination() {
        return destination;
    }

    Scored toStore(Hit hit) {
        return new Scored(hit.name(), storesDistances ? unit().fromMeters(hit.meters()) : hit.score());
    }

    /** Returns how many arguments the option has. */
    private int takeOption(int index) {
        switch (call.keyword(index)) {
            case "withdist" -> details.add(Detail.DISTANCE);
            case "withhash" -> details.add(Detail.HASH);
            case "withcoord" -> details.add(Detail.COORDINATES);
            case "any" -> takesAny = true;
            case "asc" -> order = NEAREST_FIRST;
            case "desc" -> order = NEAREST_FIRST.reversed();
            case "count" -> {
                count = call.integer(index + 1);
                hasCount = true;
                if (count <= 0) {
                    throw Errors.of("COUNT must be > 0");
                }
                return 1;
            }
            case "store", "storedist" -> {
                return takeStore(index);
            }
            default -> {
                return takeArea(index);
            }
        }
        return 0;
    }

    private int takeStore(int index) {
        storesDistances = call.is(index, "storedist");
        if (form == SearchForm.SEARCH_STORE && storesDistances) {
            return 0;
        }
        if (!form.hasStoreOption()) {
            throw Errors.syntax();
        }
        destination = call.word(index + 1);
        return 1;
    }

    private int takeArea(int index) {
        int wordsLeft = form.namesItsArea() ? call.size() - index - 1 : 0;
        if (call.is(index, "frommember") && wordsLeft >= 1 && (fromMember || center == null)) {
            center = memberAt(index + 1);
            fromMember = true;
            return 1;
        }
        if (call.is(index, "fromlonlat") && wordsLeft >= 2 && !fromMember) {
            center = Point.parse(call, index + 1);
            return 2;
        }
        if (call.is(index, "byradius") && wordsLeft >= 2 && !(shape instanceof Shape.Box)) {
            shape = Shape.Circle.parse(call, index + 1);
            return 2;
        }
        if (call.is(index, "bybox") && wordsLeft >= 3 && !(shape instanceof Shape.Circle)) {
            shape = Shape.Box.parse(call, index + 1);
            return 3;
        }
        throw Errors.syntax();
    }

    /** Null only if the key is absent. */
    private @Nullable Point memberAt(int index) {
        Point point = Point.of(places, call.word(index));
        if (point == null && places != null) {
            throw Errors.of("could not decode requested zset member");
        }
        return point;
    }

    private void check() {
        if (destination != null && !details.isEmpty()) {
            throw Errors.of((form.namesItsArea() ? "GEOSEARCHSTORE" : "STORE option in GEORADIUS")
                    + " is not compatible with WITHDIST, WITHHASH and WITHCOORD options");
        }
        if (form.namesItsArea() && center == null && !fromMember) {
            throw Errors.of("exactly one of FROMMEMBER or FROMLONLAT can be specified for " + call.text(0));
        }
        if (form.namesItsArea() && shape == null) {
            throw Errors.of("exactly one of BYRADIUS and BYBOX can be specified for " + call.text(0));
        }
        if (takesAny && !hasCount) {
            throw Errors.of("the ANY argument requires COUNT argument");
        }
    }
}
