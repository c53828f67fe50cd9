package dev.ebb.tools.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrefixTreeTest {
    private final PrefixTree prefixes = new PrefixTree();
    private final SplittableRandom random = new SplittableRandom(1);

    /** In a name, # stands for a number, % for a hash, and ~ for a word that differs from key to key. */
    @ParameterizedTest
    @CsvSource(delimiter = '!', textBlock = """
            session:%           ! session:
            session:~           ! session:
            user:#:cart         ! user:
            user:~:cart         ! user:
            {tag}:#             ! {tag}:
            {tag}#              ! {tag}
            {#}:cart            ! {
            {user:#}:cart       ! {user:
            rate-limit:10.0.0.# ! rate-limit:
            :1:~                ! :1:
            oauth2:%            ! oauth2:
            tenant#:orders      ! tenant
            sess_%:lock         ! sess_
            sess_%              ! sess_
            img/#/a.png         ! img/
            cache.~             ! cache.
            order#              ! order
            ~                   ! (none)
            %                   ! (none)
            %:lock              ! (other)
            ~:lock              ! (other)
            é:#                 ! "\\xc3\\xa9:"
            """)
    void keysOfOneKindMakeOneGroup(String name, String prefix) {
        add(1000, name, 10);

        assertThat(summary(prefixes.groups())).containsExactly(prefix + " 1000");
    }

    @Test
    void theLargestComesFirstAndLongerPrefixesAreItsParts() {
        add(500, "session:%", 10);
        add(300, "user:#:cart", 100);
        add(200, "user:#:name", 10);
        add(40, "app1:#", 20);
        add(30, "app2:#", 20);
        prefixes.count(Slice.of("config:site"), 5, false);
        prefixes.count(Slice.of(""), 1, false);

        List<PrefixGroup> groups = prefixes.groups();

        assertThat(summary(groups))
                .containsExactly("user: 500", "session: 500", "app1: 40", "app2: 30", "config: 1", "(none) 1");
        assertThat(groups.get(0).memoryBytes()).isEqualTo(32_000);
        assertThat(groups.get(0).keysWithoutDeadline()).isEqualTo(250);
        assertThat(summary(groups.get(0).parts())).containsExactly("user:*:cart 300", "user:*:name 200");
    }

    @ParameterizedTest
    @CsvSource({"s#, s3:#", "s3:#, s#"})
    void theOrderOfTheKeysMakesNoDifference(String first, String second) {
        add(100, first, 10);
        add(100, second, 10);

        assertThat(summary(prefixes.groups())).containsExactly("s 100", "s3: 100");
    }

    @Test
    void aNamespaceOfAllKeysIsLookedInto() {
        add(600, "shop:prod:cart:#", 10);
        add(400, "shop:prod:session:%", 10);
        prefixes.count(Slice.of("shop:prod:version"), 1, false);

        assertThat(summary(prefixes.groups()))
                .containsExactly("shop:prod:cart: 600", "shop:prod:session: 400", "shop:prod: 1");
    }

    @Test
    void aPrefixStandsOutAmongKeysThatEachHaveTheirOwn() {
        for (int round = 0; round < 100; round++) {
            add(500, "~:x", 10);
            add(100, i -> new UUID(random.nextLong(), random.nextLong()).toString(), 10);
            add(round < 50 ? 0 : 20, "late:#", 10);
            assertThat(prefixes.nodes()).isLessThanOrEqualTo(PrefixTree.MAX_NODES);
        }

        assertThat(summary(prefixes.groups())).containsExactly("(other) 60000", "late: 1000");
    }

    @Test
    void groupsOfRandomBytesAddUpToTheTotals() {
        for (int i = 0; i < 30_000; i++) {
            byte[] name = new byte[random.nextInt(200)];
            random.nextBytes(name);
            prefixes.count(Slice.of(name), 3, i % 3 == 0);
        }

        List<PrefixGroup> groups = prefixes.groups();

        assertThat(groups).hasSizeLessThan(103).allMatch(group -> group.prefix().matches("[ -~]+"));
        assertThat(groups).extracting(PrefixGroup::prefix).doesNotHaveDuplicates();
        assertThat(groups.stream().mapToLong(PrefixGroup::keys).sum()).isEqualTo(30_000);
        assertThat(groups.stream().mapToLong(PrefixGroup::memoryBytes).sum()).isEqualTo(90_000);
        assertThat(groups.stream().mapToLong(PrefixGroup::keysWithoutDeadline).sum())
                .isEqualTo(20_000);
    }

    private void add(int count, String name, long bytes) {
        add(count, i -> name.replace("#", "" + i).replace("%", hash()).replace("~", word()), bytes);
    }

    /** Every other key has a deadline. */
    private void add(int count, IntFunction<String> name, long bytes) {
        for (int i = 0; i < count; i++) {
            prefixes.count(Slice.of(name.apply(i)), bytes, i % 2 == 0);
        }
    }

    private String hash() {
        return Long.toHexString(random.nextLong() | Long.MIN_VALUE);
    }

    private String word() {
        return new String(random.ints(10, 'a', 'z' + 1).toArray(), 0, 10);
    }

    private static List<String> summary(List<PrefixGroup> groups) {
        return groups.stream().map(group -> group.prefix() + " " + group.keys()).toList();
    }
}
