package dev.ebb.commands.geo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.seeds.Seeds;
import dev.ebb.commands.TestNode;
import dev.ebb.resp.Reply;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class GeoCommandsTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    @BeforeEach
    void addCities() {
        node.expect("GEOADD cities 2.3522 48.8566 Paris -0.1276 51.5072 London 4.3517 50.8503 Brussels -> 3");
    }

    @Test
    void placesHaveTheScoresAndDigitsThatRedisGives() {
        node.expect("""
                ZSCORE cities Paris -> "3663832779122514"
                GEOPOS cities London Rome -> [["-0.12760072946548462", "51.50720053692976"], nil]
                GEOHASH cities Paris Rome -> ["u09tvw0f640", nil]
                GEODIST cities Paris London km -> "343.6268"
                GEODIST cities Paris Rome -> nil
                GEODIST cities Paris London yd -> -ERR unsupported unit provided. please use M, KM, FT, MI
                GEOADD cities 0 0 Gulf 0 86 Pole -> -ERR invalid longitude,latitude pair 0.000000,86.000000
                GEOADD cities XX CH 0 0 Gulf 2 48 Paris -> 1
                ZCARD cities -> 3
                """);
    }

    @Test
    void searchesSortCountAndAddDetails() {
        node.expect("""
                GEOSEARCH cities FROMMEMBER Paris BYRADIUS 300 km DESC -> ["Brussels", "Paris"]
                GEOSEARCH cities FROMLONLAT 1 51 BYBOX 500 200 km ASC -> ["London", "Brussels"]
                GEORADIUS cities 4 51 400 mi COUNT 1 WITHHASH WITHDIST -> [["Brussels", "18.4876", 3665377323230698]]
                GEORADIUSBYMEMBER cities Paris 400 km STORE near -> 3
                GEORADIUSBYMEMBER_RO cities Paris 400 km STORE near -> -ERR syntax error
                GEOSEARCH cities FROMMEMBER Rome BYRADIUS 1 m -> -ERR could not decode requested zset member
                GEOSEARCH cities FROMMEMBER Paris BYRADIUS 1 m ANY -> -ERR the ANY argument requires COUNT argument
                GEOSEARCHSTORE near absent FROMMEMBER Paris BYRADIUS 1 m -> 0
                EXISTS near -> 0
                """);
    }

    @Test
    void aStoredSearchEntersTheStreamAsItsResult() {
        node.call("SET near old");
        node.effects();
        node.expect("GEOSEARCHSTORE near cities FROMMEMBER Paris BYRADIUS 1 km STOREDIST -> 1");
        assertThat(node.effects()).containsExactly("MULTI", "DEL near", "ZADD near 0 Paris", "EXEC");
    }

    @Test
    void searchingByCellsFindsWhatMeasuringEveryPlaceFinds() {
        SplittableRandom random = Seeds.random();
        Map<String, Point> places = new HashMap<>();
        for (int i = 0; i < 2000; i++) {
            long score = somewhere(random).score();
            node.ask("ZADD", "world", Long.toString(score), "p" + i);
            places.put("p" + i, Point.ofScore(score));
        }
        for (int i = 0; i < 200; i++) {
            Point center = somewhere(random);
            int meters = 10_000 << random.nextInt(12);
            Reply found = node.ask(
                    "GEORADIUS_RO", "world", "" + center.longitude(), "" + center.latitude(), "" + meters, "m");
            assertThat(found.items().stream().map(Reply::text).sorted().toList())
                    .as("%d m around %s", meters, center)
                    .isEqualTo(places.keySet().stream()
                            .filter(name -> center.metersTo(places.get(name)) <= meters)
                            .sorted()
                            .toList());
        }
    }

    private static Point somewhere(SplittableRandom random) {
        return new Point(random.nextDouble(-180, 180), random.nextDouble(-85, 85));
    }
}
