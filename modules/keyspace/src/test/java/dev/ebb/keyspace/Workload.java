package dev.ebb.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.types.StringValue;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** Random commands, run on a keyspace and on a plain map alike. */
public final class Workload {
    private record Name(int database, String key) {
        Slice slice() {
            return Slice.of(key);
        }
    }

    private record Stored(boolean chain, String text, long deadlineMs) {}

    private static final int DATABASES = 3;
    private static final KeyEvent EVENT = KeyEvent.generic("test");

    private final Map<Name, Stored> model = new HashMap<>();
    private final TestKeyspace test;
    private final Keyspace keyspace;
    private final SplittableRandom random;
    private final int keyCount;
    private final boolean usesChains;

    /** It follows expiry and eviction by listening, so those may run beside it. */
    public Workload(TestKeyspace test, long seed, int keyCount, boolean usesChains) {
        this.test = test;
        this.keyspace = test.keyspace;
        this.random = new SplittableRandom(seed);
        this.keyCount = keyCount;
        this.usesChains = usesChains;
        keyspace.listen(new ChangeListener() {
            @Override
            public void changed(Database database, Slice key, KeyEvent event) {
                if (event.equals(KeyEvent.EXPIRED) || event.equals(KeyEvent.EVICTED)) {
                    Stored gone = model.remove(new Name(database.index(), key.toString()));
                    assertThat(gone).isNotNull();
                    assertThat(event.equals(KeyEvent.EVICTED) || isExpired(gone))
                            .isTrue();
                }
            }
        });
    }

    /** In the form of {@link TestKeyspace#strings()}. */
    public Map<String, String> expected() {
        Map<String, String> strings = new TreeMap<>();
        model.forEach(
                (name, stored) -> strings.put(name.database + "/" + name.key, stored.text + "@" + stored.deadlineMs));
        return strings;
    }

    /** Each command has up to twelve parts, which may name one key several times. */
    public void run(int commands) {
        for (int i = 0; i < commands; i++) {
            Name last = name();
            for (int parts = random.nextInt(10) == 0 ? 12 : 1; parts > 0; parts--) {
                last = random.nextInt(3) == 0 ? last : name();
                change(last);
            }
            test.endCommand();
            test.advance(random.nextInt(3));
        }
    }

    public void flushOrSwap() {
        int one = random.nextInt(DATABASES);
        int other = random.nextInt(DATABASES);
        switch (random.nextInt(4)) {
            case 0 -> {
                keyspace.flushAll();
                model.clear();
            }
            case 1 -> {
                keyspace.flush(keyspace.database(one));
                model.keySet().removeIf(name -> name.database == one);
            }
            default -> {
                keyspace.swap(keyspace.database(one), keyspace.database(other));
                Map<Name, Stored> before = new HashMap<>(model);
                model.clear();
                before.forEach((name, stored) -> {
                    int swapped = name.database == one ? other : name.database == other ? one : name.database;
                    model.put(new Name(swapped, name.key), stored);
                });
            }
        }
    }

    private void change(Name name) {
        Database database = keyspace.database(name.database);
        int choice = random.nextInt(10);
        Value value = choice < 3 ? null : database.edit(name.slice(), EVENT);
        Stored stored = model.get(name);
        if (choice >= 3) {
            boolean alive = stored != null && !isExpired(stored);
            assertThat(value == null ? null : TestKeyspace.describe(value))
                    .isEqualTo(alive ? stored.text + "@" + stored.deadlineMs : null);
        }
        if (value == null) {
            store(name);
        } else if (choice < 5) {
            extend(name, value, stored);
        } else if (choice < 7) {
            long deadlineMs = deadline();
            database.setDeadline(value, deadlineMs, EVENT);
            model.put(name, new Stored(stored.chain, stored.text, deadlineMs));
        } else if (choice < 9) {
            Name target = name();
            database.move(value, EVENT, keyspace.database(target.database), target.slice(), EVENT);
            model.put(target, model.remove(name));
        } else {
            database.delete(value, EVENT);
            model.remove(name);
        }
    }

    private void store(Name name) {
        Database database = keyspace.database(name.database);
        if (usesChains && random.nextInt(20) == 0) {
            String letters = text(1 + random.nextInt(2 * Chain.BIG_LETTERS));
            database.create(name.slice(), Chain.TYPE, EVENT).push(letters);
            model.put(name, new Stored(true, letters, Database.NO_DEADLINE));
        } else {
            int length = random.nextInt(400) == 0 ? 300_000 : random.nextInt(1 << random.nextInt(14));
            Stored stored = new Stored(false, text(length), deadline());
            database.put(name.slice(), StringValue.TYPE, Slice.of(stored.text), stored.deadlineMs, EVENT);
            model.put(name, stored);
        }
    }

    private void extend(Name name, Value value, Stored stored) {
        String more = text(1 + random.nextInt(9));
        if (value instanceof StringValue string) {
            string.write(string.length(), Slice.of(more));
            model.put(name, new Stored(false, stored.text + more, stored.deadlineMs));
        } else {
            ((Chain) value).push(more);
            model.put(name, new Stored(true, more + stored.text, stored.deadlineMs));
        }
    }

    private boolean isExpired(Stored stored) {
        return stored.deadlineMs != Database.NO_DEADLINE && stored.deadlineMs < test.clock.nowMs();
    }

    private Name name() {
        int number = random.nextInt(keyCount);
        String key = number == 0 ? "" : "k".repeat(number % 16 == 0 ? 250 + number % 7 : 1) + number;
        return new Name(random.nextInt(DATABASES), key);
    }

    private long deadline() {
        return switch (random.nextInt(8)) {
            case 0, 1, 2 -> test.clock.nowMs() + random.nextInt(3000);
            case 3 -> (1L << 44) - 1 + random.nextInt(2);
            case 4 -> Long.MAX_VALUE - random.nextInt(2);
            default -> Database.NO_DEADLINE;
        };
    }

    private String text(int length) {
        return (random.nextInt() + "x").repeat(length / 2 + 1).substring(0, length);
    }
}
