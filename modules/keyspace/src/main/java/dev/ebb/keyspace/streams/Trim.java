package dev.ebb.keyspace.streams;

/**
 * Which of a stream's oldest entries should go: those beyond a length, and those before an id.
 *
 * @param wholeChunks whether to stop at the first chunk that has an entry to keep
 * @param limit the most entries to remove in whole chunks
 */
public record Trim(long maxLength, StreamId minId, boolean wholeChunks, long limit) {
    /** Whether an entry goes when it is the oldest of so many. */
    public boolean removes(StreamId id, long length) {
        return length > maxLength || id.isBefore(minId);
    }
}
