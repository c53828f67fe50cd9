package dev.ebb.commands.geo;

import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import java.math.BigDecimal;

/** The units in which distances are given and shown. */
enum DistanceUnit {
    M(1),
    KM(1000),
    FT(0.3048),
    MI(1609.34);

    private static final int DECIMALS = 4;
    private static final double SCALE = 1e4;

    private final double meters;

    DistanceUnit(double meters) {
        this.meters = meters;
    }

    static DistanceUnit parse(Call call, int index) {
        return switch (call.keyword(index)) {
            case "m" -> M;
            case "km" -> KM;
            case "ft" -> FT;
            case "mi" -> MI;
            default -> throw Errors.of("unsupported unit provided. please use M, KM, FT, MI");
        };
    }

    double toMeters(double amount) {
        return amount * meters;
    }

    double fromMeters(double distance) {
        return distance / meters;
    }

    String show(double distanceMeters) {
        return BigDecimal.valueOf((long) Math.rint(fromMeters(distanceMeters) * SCALE), DECIMALS)
                .toPlainString();
    }
}
