package dev.ebb.commands.geo;

import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;

/** What a search covers around its centre. Lengths are in meters; the unit is the one that they were given in. */
sealed interface Shape {
    DistanceUnit unit();

    double halfWidth();

    double halfHeight();

    /** The distance to its farthest point. */
    double reach();

    /** The point's distance from the centre, or NaN if it is outside. */
    double metersIfInside(Point center, Point point);

    record Circle(double reach, DistanceUnit unit) implements Shape {
        private static final double MARGIN_METERS = 10;

        /** Reads a radius and a unit. */
        static Circle parse(Call call, int index) {
            double radius = call.real(index, "need numeric radius");
            if (radius < 0) {
                throw Errors.of("radius cannot be negative");
            }
            DistanceUnit unit = DistanceUnit.parse(call, index + 1);
            return new Circle(unit.toMeters(radius), unit);
        }

        @Override
        public double halfWidth() {
            return reach;
        }

        @Override
        public double halfHeight() {
            return reach;
        }

        @Override
        public double metersIfInside(Point center, Point point) {
            // Latitude alone rules out many points, with no trigonometry. The margin leaves near ones to the exact
            // formula.
            if (center.metersNorthOrSouthTo(point) > reach + MARGIN_METERS) {
                return Double.NaN;
            }
            double meters = center.metersTo(point);
            return meters > reach ? Double.NaN : meters;
        }
    }

    record Box(double halfWidth, double halfHeight, DistanceUnit unit) implements Shape {
        /** Reads a width, a height and a unit. */
        static Box parse(Call call, int index) {
            double width = call.real(index, "need numeric width");
            double height = call.real(index + 1, "need numeric height");
            if (width < 0 || height < 0) {
                throw Errors.of("height or width cannot be negative");
            }
            DistanceUnit unit = DistanceUnit.parse(call, index + 2);
            return new Box(unit.toMeters(width) / 2, unit.toMeters(height) / 2, unit);
        }

        @Override
        public double reach() {
            return Math.hypot(halfWidth, halfHeight);
        }

        /** The width is measured at the point's own latitude. */
        @Override
        public double metersIfInside(Point center, Point point) {
            boolean isOutside = center.metersNorthOrSouthTo(point) > halfHeight
                    || point.metersTo(new Point(center.longitude(), point.latitude())) > halfWidth;
            return isOutside ? Double.NaN : center.metersTo(point);
        }
    }
}
