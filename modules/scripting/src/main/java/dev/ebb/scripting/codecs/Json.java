package dev.ebb.scripting.codecs;

import dev.ebb.scripting.vm.Builtins;
import dev.ebb.scripting.vm.LuaArguments;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.ReadOnlyTable;
import dev.ebb.scripting.vm.Strings;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaUserdata;
import org.luaj.vm2.LuaValue;

/** The {@code cjson} library and its settings, which last from script to script. */
public final class Json {
    /** Each level of nesting uses the server thread's stack, so a script can lower this limit but not raise it. */
    private static final int MAX_DEPTH = 1000;

    private static final int MAX_PRECISION = 14;

    /** A table whose metatable has this field is encoded as an array, even if it is empty. */
    static final LuaString ARRAY_MARK = Strings.of("__is_cjson_array");

    final LuaValue arrayMetatable = new ReadOnlyTable().define(ARRAY_MARK, LuaValue.TRUE);
    final LuaValue nullValue = new LuaUserdata("null");
    final Setting encodeDepth = new Setting(MAX_DEPTH, 1, Integer.MAX_VALUE);
    final Setting decodeDepth = new Setting(MAX_DEPTH, 1, Integer.MAX_VALUE);
    final Setting precision = new Setting(MAX_PRECISION, 1, MAX_PRECISION);
    final Setting sparseRatio = new Setting(2, 0, Integer.MAX_VALUE);
    final Setting sparseSafeLength = new Setting(10, 0, Integer.MAX_VALUE);
    final Switch convertsSparse = new Switch(false);
    final Switch encodesInvalidNumbers = new Switch(false);
    final Switch marksArrays = new Switch(false);
    final Switch decodesInvalidNumbers = new Switch(true);
    private final Switch keepsBuffer = new Switch(true);

    /** The third choice of {@code encode_invalid_numbers}, besides on and off. */
    boolean encodesInvalidNumbersAsNull;

    public ReadOnlyTable table(Meter meter) {
        return new Builtins(meter)
                .add(
                        "encode",
                        args -> new JsonEncoder(this, meter).encode(only(args).get(1)))
                .add("decode", args -> new JsonDecoder(this, meter, only(args).string(1)).decode())
                .add("encode_max_depth", args -> encodeDepth.update(args, 1))
                .add("decode_max_depth", args -> decodeDepth.update(args, 1))
                .add("encode_number_precision", args -> precision.update(args, 1))
                .add("encode_keep_buffer", keepsBuffer::update)
                .add("encode_invalid_numbers", this::updateInvalidNumbers)
                .add("decode_array_with_array_mt", marksArrays::update)
                .add("decode_invalid_numbers", decodesInvalidNumbers::update)
                .add(
                        "encode_sparse_array",
                        args -> LuaValue.varargsOf(
                                convertsSparse.update(args),
                                sparseRatio.update(args, 2),
                                sparseSafeLength.update(args, 3)))
                .add("new", args -> new Json().table(meter))
                .table()
                .define("null", nullValue)
                .define("_NAME", Strings.of("cjson"))
                .define("_VERSION", Strings.of("2.1.0"));
    }

    static boolean isTooDeep(int depth, Setting limit) {
        return depth > Math.min(MAX_DEPTH, limit.value);
    }

    private LuaValue updateInvalidNumbers(LuaArguments args) {
        LuaValue asNull = Strings.of("null");
        if (args.get(1).raweq(asNull)) {
            encodesInvalidNumbersAsNull = true;
        } else if (args.has(1)) {
            encodesInvalidNumbers.update(args);
            encodesInvalidNumbersAsNull = false;
        }
        return encodesInvalidNumbersAsNull ? asNull : LuaValue.valueOf(encodesInvalidNumbers.isOn);
    }

    private static LuaArguments only(LuaArguments args) {
        if (args.count() != 1) {
            throw args.bad(1, "expected 1 argument");
        }
        return args;
    }

    static final class Setting {
        private final int min;
        private final int max;
        int value;

        Setting(int value, int min, int max) {
            this.value = value;
            this.min = min;
            this.max = max;
        }

        LuaValue update(LuaArguments args, int index) {
            int wanted = args.integer(index, value);
            if (wanted < min || wanted > max) {
                throw args.bad(index, "expected integer between " + min + " and " + max);
            }
            value = wanted;
            return LuaValue.valueOf(value);
        }
    }

    static final class Switch {
        boolean isOn;

        Switch(boolean isOn) {
            this.isOn = isOn;
        }

        LuaValue update(LuaArguments args) {
            if (args.get(1).isboolean()) {
                isOn = args.get(1).toboolean();
            } else if (args.has(1)) {
                isOn = switch (args.text(1)) {
                    case "on" -> true;
                    case "off" -> false;
                    default -> throw args.bad(1, "invalid option '" + args.text(1) + "'");
                };
            }
            return LuaValue.valueOf(isOn);
        }
    }
}
