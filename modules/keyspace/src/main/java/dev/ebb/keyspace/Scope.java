package dev.ebb.keyspace;

/**
 * The lifetime of values. A key can be looked up only inside a scope, and its {@link Value} is good until that closes.
 *
 * <p>Every command runs in one. Scopes nest, so a command that goes through many keys can give each a scope of its own,
 * and keep the values that it found before.
 */
public interface Scope extends AutoCloseable {
    /** Announces the changes to the scope's keys, and deletes the collections among them that are now empty. */
    @Override
    void close();
}
