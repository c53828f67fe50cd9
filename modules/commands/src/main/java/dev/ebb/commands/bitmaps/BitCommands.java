package dev.ebb.commands.bitmaps;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.FAST;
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
import dev.ebb.keyspace.types.StringValue;
import java.util.List;

/** Single bits, and counting and finding them. */
public final class BitCommands {
    private BitCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                Command.of("GETBIT key offset")
                        .summary("Returns one bit of a string.")
                        .flags(READONLY, FAST)
                        .keys(Keys.at(1, RO, ACCESS))
                        .handler(BitCommands::getbit),
                Command.of("SETBIT key offset value")
                        .summary(
                                "Sets or clears one bit, padding the string if it is too short, and returns what it was.")
                        .flags(WRITE, DENYOOM)
                        .keys(Keys.at(1, RW, ACCESS, UPDATE))
                        .handler(BitCommands::setbit),
                Command.of("BITCOUNT key [start end [BYTE | BIT]]")
                        .summary("Counts the bits that are set.")
                        .flags(READONLY)
                        .keys(Keys.at(1, RO, ACCESS))
                        .handler(BitCommands::bitcount),
                Command.of("BITPOS key bit [start [end [BYTE | BIT]]]")
                        .summary("Finds the first bit that is set, or clear.")
                        .flags(READONLY)
                        .keys(Keys.at(1, RO, ACCESS))
                        .handler(BitCommands::bitpos));
    }

    private static void getbit(Call call) {
        long offset = Bitmaps.offset(call, call.word(2), 1);
        call.reply().integer(Bits.read(Bitmaps.find(call, 1), offset, 1));
    }

    private static void setbit(Call call) {
        long offset = Bitmaps.offset(call, call.word(2), 1);
        long bit = call.integer(3, 0, 1, "bit is not an integer or out of range");
        StringValue value = Bitmaps.editWithRoom(call, offset + 1);
        call.reply().integer(Bits.read(value.bytes(), offset, 1));
        Bits.write(value, offset, 1, bit);
    }

    private static void bitcount(Call call) {
        if (call.size() == 3 || call.size() > 5) {
            throw Errors.syntax();
        }
        BitRange range = call.size() == 2
                ? BitRange.ALL
                : new BitRange(call.integer(2), call.integer(3), BitRange.unitBits(call, 4));
        Slice bytes = Bitmaps.find(call, 1);
        long from = range.firstBit(bytes);
        long to = range.endBit(bytes);
        boolean isBackwards = range.start() < 0 && range.start() > range.end();
        call.reply().integer(from >= to || isBackwards ? 0 : Bits.count(bytes, from, to));
    }

    private static void bitpos(Call call) {
        long bit = call.integer(2);
        if (bit != 0 && bit != 1) {
            throw Errors.of("The bit argument must be 1 or 0.");
        }
        if (call.size() > 6) {
            throw Errors.syntax();
        }
        long start = call.size() > 3 ? call.integer(3) : 0;
        int unitBits = BitRange.unitBits(call, 5);
        boolean hasEnd = call.size() > 4;
        BitRange range = new BitRange(start, hasEnd ? call.integer(4) : -1, unitBits);
        StringValue value = call.find(1, StringValue.TYPE);
        if (value == null) {
            call.reply().integer(bit == 0 ? 0 : Bits.NOT_FOUND);
            return;
        }
        long from = range.firstBit(value.bytes());
        long to = range.endBit(value.bytes());
        // With no end given, the first of the zeros that follow the string counts too.
        call.reply()
                .integer(from >= to ? Bits.NOT_FOUND : Bits.find(value.bytes(), bit == 1, from, hasEnd ? to : to + 1));
    }
}
