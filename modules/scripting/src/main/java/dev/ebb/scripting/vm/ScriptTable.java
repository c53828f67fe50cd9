package dev.ebb.scripting.vm;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaInteger;
import org.luaj.vm2.LuaNil;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/**
 * The class of every table that a script can reach.
 *
 * <p>LuaJ's hash of a long string skips bytes, so long keys that differ in only a few places collide, and filling a
 * table with them would take quadratic time. Such keys are kept apart, in {@link LongKeys}, whatever made the string. A
 * traversal visits them last.
 */
public class ScriptTable extends LuaTable {
    /** The shortest string of which LuaJ does not hash every byte. */
    private static final int LONG_KEY_BYTES = 32;

    private static final int MAX_CALL_CHAIN = 8;
    private static final int ITEM_BYTES = 4;
    private static final int BUCKET_BYTES = 16;

    private @Nullable LongKeys longKeys;

    /** Where the list ends, if it was constructed with a nil among its items. Otherwise 0. */
    private int endOfListWithHoles;

    public ScriptTable() {}

    public ScriptTable(int items, int fields) {
        super(items, fields);
    }

    @Override
    public LuaValue rawget(LuaValue key) {
        if (key instanceof LuaInteger index) {
            return rawget(index.v);
        }
        if (isLong(key)) {
            return longKeys == null ? NIL : longKeys.get((LuaString) key);
        }
        return hashget(key);
    }

    @Override
    public void rawset(LuaValue key, LuaValue value) {
        if (!isLong(key)) {
            super.rawset(key, value);
            return;
        }
        if (longKeys == null) {
            longKeys = new LongKeys();
        }
        longKeys.put((LuaString) key, value);
    }

    /** Stores a constructor's items, after so many earlier ones. */
    void setItems(int earlier, Varargs items) {
        int count = items.narg();
        for (int i = 1; i <= count; i++) {
            LuaValue item = items.arg(i);
            rawset(earlier + i, item);
            if (endOfListWithHoles > 0 || item instanceof LuaNil) {
                endOfListWithHoles = earlier + i;
            }
        }
    }

    /**
     * The length of a list with holes may be the index before any of them. But Lua finds the last item of one such as
     * {@code {1, nil, 3}}, and scripts rely on that in {@code unpack({...})}.
     */
    @Override
    public int rawlen() {
        if (endOfListWithHoles == 0 || rawget(endOfListWithHoles).isnil()) {
            return super.rawlen();
        }
        while (!rawget(endOfListWithHoles + 1).isnil()) {
            endOfListWithHoles++;
        }
        return endOfListWithHoles;
    }

    /** Ignores {@code __mode}, as LuaJ's weak tables fail a traversal that removes keys. Null removes the metatable. */
    @Override
    public LuaValue setmetatable(@Nullable LuaValue metatable) {
        m_metatable = (LuaTable) metatable;
        return this;
    }

    @Override
    public Varargs next(LuaValue key) {
        if (longKeys == null) {
            return super.next(key);
        }
        if (isLong(key)) {
            return longKeys.after((LuaString) key);
        }
        Varargs pair = super.next(key);
        return pair.isnil(1) ? longKeys.first() : pair;
    }

    @Override
    public LuaValue[] keys() {
        List<LuaValue> keys = new ArrayList<>();
        for (LuaValue key = next(NIL).arg1(); !key.isnil(); key = next(key).arg1()) {
            keys.add(key);
        }
        return keys.toArray(NOVALS);
    }

    /** A quick way to tell a list: n if the keys are plainly 1 to n, and 0 if that takes a look at {@link #keys}. */
    public int plainListLength() {
        if (hashEntries > 0 || longKeys != null || m_metatable != null) {
            return 0;
        }
        int length = 0;
        for (int i = 0; i < array.length; i++) {
            if (array[i] != null && length++ != i) {
                return 0;
            }
        }
        return length;
    }

    /** A {@code __call} may be a table with a {@code __call} in turn. Each takes stack, so the chain has to be short. */
    @Override
    protected LuaValue callmt() {
        LuaValue handler = super.callmt();
        LuaValue link = handler;
        for (int length = 1; link.istable(); length++) {
            if (length == MAX_CALL_CHAIN) {
                throw ScriptError.of("stack overflow");
            }
            link = link.metatag(CALL);
        }
        return handler;
    }

    /** The least memory that the table takes, however many of its keys have been removed. */
    long capacityBytes() {
        return (long) ITEM_BYTES * getArrayLength() + (long) BUCKET_BYTES * getHashLength();
    }

    /** The memory that the table takes for its long keys, besides the keys and values themselves. */
    long longKeyBytes() {
        return longKeys == null ? 0 : longKeys.bytes();
    }

    private static boolean isLong(LuaValue key) {
        return key instanceof LuaString string && string.m_length >= LONG_KEY_BYTES;
    }
}
