package dev.ebb.keyspace.lists;

/** An end of a list, or the direction towards it. Index 0 is on the left. */
public enum End {
    LEFT,
    RIGHT;

    public End opposite() {
        return this == LEFT ? RIGHT : LEFT;
    }
}
