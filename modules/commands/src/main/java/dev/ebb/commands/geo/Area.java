package dev.ebb.commands.geo;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.zsets.ScoreVisitor;
import dev.ebb.keyspace.zsets.SortedSetValue;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A shape at a place, and the cells that cover it: the centre's own, at a level about as large as the shape, and those
 * of its eight neighbours that the shape reaches. Level and order are Redis's, as an unsorted reply shows them.
 */
final class Area {
    private static final double HALF_EQUATOR_METERS = 20037726.37;
    private static final double POLAR_CIRCLE = 66;
    private static final double NEAR_POLE = 80;
    /** Steps east and north. */
    private static final int[][] NEIGHBOURS = {
        {0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}
    };

    record Hit(Slice name, double score, double meters) {}

    private final Point center;
    private final Shape shape;
    private final double north;
    private final double south;
    private final double east;
    private final double west;

    Area(Point center, Shape shape) {
        this.center = center;
        this.shape = shape;
        double latitudeSpan = shape.halfHeight() / Point.EARTH_RADIUS_METERS / Point.RADIANS_PER_DEGREE;
        north = center.latitude() + latitudeSpan;
        south = center.latitude() - latitudeSpan;
        // The same width spans the most degrees at the edge that is nearer a pole.
        double shrinkage = Math.cos(Point.radians(center.latitude() < 0 ? south : north));
        double longitudeSpan = shape.halfWidth() / Point.EARTH_RADIUS_METERS / shrinkage / Point.RADIANS_PER_DEGREE;
        east = center.longitude() + longitudeSpan;
        west = center.longitude() - longitudeSpan;
    }

    /** The places inside, up to the limit, as they are met. */
    List<Hit> search(SortedSetValue places, long limit) {
        List<Hit> hits = new ArrayList<>();
        ScoreVisitor collector = (name, score) -> {
            double meters = shape.metersIfInside(center, Point.ofScore(score));
            if (!Double.isNaN(meters)) {
                hits.add(new Hit(name.copy(), score, meters));
            }
            return hits.size() < limit;
        };
        for (Cell cell : cells()) {
            long first = places.countBelow((double) cell.firstScore(), false);
            long end = places.countBelow((double) (cell.firstScore() + cell.scoreCount()), false);
            if (!places.visit(first, end - first, false, collector)) {
                break;
            }
        }
        return hits;
    }

    private Set<Cell> cells() {
        Cell home = Cell.around(center, estimatedLevel());
        if (home.level() > 1 && reachesPastNeighbours(home)) {
            home = Cell.around(center, home.level() - 1);
        }
        Set<Cell> cells = new LinkedHashSet<>();
        for (int[] step : NEIGHBOURS) {
            if (home.level() == 1 || !endsShortOf(home, step[0], step[1])) {
                cells.add(home.shifted(step[0], step[1]));
            }
        }
        return cells;
    }

    private int estimatedLevel() {
        if (shape.reach() == 0) {
            return Cell.FINEST_LEVEL;
        }
        int level = -1;
        for (double meters = shape.reach(); meters < HALF_EQUATOR_METERS; meters *= 2) {
            level++;
        }
        // Cells narrow towards the poles.
        double latitude = Math.abs(center.latitude());
        level -= (latitude > POLAR_CIRCLE ? 1 : 0) + (latitude > NEAR_POLE ? 1 : 0);
        return Math.max(1, Math.min(Cell.FINEST_LEVEL, level));
    }

    private boolean reachesPastNeighbours(Cell home) {
        return north > home.shifted(0, 1).north()
                || south < home.shifted(0, -1).south()
                || east > home.shifted(1, 0).east()
                || west < home.shifted(-1, 0).west();
    }

    private boolean endsShortOf(Cell home, int stepEast, int stepNorth) {
        return (stepNorth > 0 && north < home.north())
                || (stepNorth < 0 && south > home.south())
                || (stepEast > 0 && east < home.east())
                || (stepEast < 0 && west > home.west());
    }
}
