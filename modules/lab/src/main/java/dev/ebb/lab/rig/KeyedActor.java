package dev.ebb.lab.rig;

/** A client, and the key that it works on. For a client that makes many keys, it is the start of their names. */
public record KeyedActor(Actor actor, String key) {}
