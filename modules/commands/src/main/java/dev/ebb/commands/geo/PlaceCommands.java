package dev.ebb.commands.geo;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.RW;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.commands.zsets.AddCondition;
import dev.ebb.commands.zsets.SortedSets;
import dev.ebb.commands.zsets.ZaddOptions;
import dev.ebb.keyspace.zsets.SortedSetValue;
import dev.ebb.resp.RespWriter;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Adding places, and reading them by name. */
public final class PlaceCommands {
    private static final int WORDS_PER_PLACE = 3;

    private PlaceCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                Command.of("GEOADD key [NX | XX] [CH] longitude latitude member [longitude latitude member ...]")
                        .summary("Adds places to a sorted set, or moves them.")
                        .flags(WRITE, DENYOOM)
                        .keys(Keys.at(1, RW, UPDATE))
                        .handler(PlaceCommands::geoadd),
                read("GEOPOS key [member [member ...]]")
                        .summary("Returns the longitude and latitude of places.")
                        .handler(PlaceCommands::geopos),
                read("GEOHASH key [member [member ...]]")
                        .summary("Returns the geohashes of places.")
                        .handler(PlaceCommands::geohash),
                read("GEODIST key member1 member2 [M | KM | FT | MI]")
                        .summary("Returns the distance between two places.")
                        .handler(PlaceCommands::geodist));
    }

    private static Command.Declaration read(String usage) {
        return Command.of(usage).flags(READONLY).keys(Keys.at(1, RO, ACCESS));
    }

    private static void geoadd(Call call) {
        ZaddOptions options = ZaddOptions.forPlaces(call);
        int words = call.size() - options.next();
        if (words == 0
                || words % WORDS_PER_PLACE != 0
                || (options.has(AddCondition.NX) && options.has(AddCondition.XX))) {
            throw Errors.syntax();
        }
        long[] scores = new long[words / WORDS_PER_PLACE];
        Arrays.setAll(
                scores,
                i -> Point.parse(call, options.next() + i * WORDS_PER_PLACE).score());
        SortedSetValue places = options.open(call, SortedSets.ZADD);
        long count = 0;
        for (int i = 0; places != null && i < scores.length; i++) {
            Slice name = call.word(options.next() + i * WORDS_PER_PLACE + 2);
            double score = (double) scores[i];
            if (options.allow(places, name, score) && options.counts(places.put(name, score), score)) {
                count++;
            }
        }
        call.reply().integer(count);
    }

    private static void geopos(Call call) {
        replyForEach(call, point -> point.writeTo(call.reply()), RespWriter::nilArray);
    }

    private static void geohash(Call call) {
        replyForEach(call, point -> call.reply().bulk(Cell.geohash(point)), RespWriter::nil);
    }

    private static void replyForEach(Call call, Consumer<Point> present, Consumer<RespWriter> absent) {
        SortedSetValue places = call.find(1, SortedSetValue.TYPE);
        call.reply().array(call.size() - 2);
        for (Slice name : call.wordsFrom(2)) {
            Point point = Point.of(places, name);
            if (point == null) {
                absent.accept(call.reply());
            } else {
                present.accept(point);
            }
        }
    }

    private static void geodist(Call call) {
        if (call.size() > 5) {
            throw Errors.syntax();
        }
        DistanceUnit unit = call.size() == 5 ? DistanceUnit.parse(call, 4) : DistanceUnit.M;
        SortedSetValue places = call.find(1, SortedSetValue.TYPE);
        Point from = Point.of(places, call.word(2));
        Point to = Point.of(places, call.word(3));
        if (from == null || to == null) {
            call.reply().nil();
        } else {
            call.reply().bulk(unit.show(from.metersTo(to)));
        }
    }
}
