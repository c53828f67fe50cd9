package dev.ebb.commands;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Database;
import dev.ebb.resp.RespWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the server remembers of one client between its commands. */
public final class Session {
    /** Roughly what a kept word takes besides its bytes: its objects, and its entries in two maps and a set. */
    private static final int KEPT_WORD_OVERHEAD_BYTES = 320;

    private final long id;
    private final long createdMs;
    private final Peer peer;
    private final RespWriter replies;
    private final List<Runnable> closeListeners = new ArrayList<>(0);
    private final List<SessionState> states = new ArrayList<>(0);
    private Database database;
    private String name = "";
    private @Nullable Suspension suspension;
    private long lastWriteOffset;
    private @Nullable Command lastCommand;
    private ReplyMode replyMode = ReplyMode.ON;
    private boolean touchesKeys = true;
    private boolean hasEffects = true;
    private boolean evictable = true;
    private boolean showsData;
    private boolean requiresCommit;
    private boolean subscribed;

    Session(long id, Peer peer, Database database, long createdMs, ChunkPool buffers) {
        replies = new RespWriter(new ByteChain(buffers, Purpose.REPLIES), peer::admitsReplyBytes);
        this.createdMs = createdMs;
        this.id = id;
        this.peer = peer;
        this.database = database;
    }

    public long id() {
        return id;
    }

    public Peer peer() {
        return peer;
    }

    /** Replies that have not left yet. */
    public RespWriter replies() {
        return replies;
    }

    /** Adds to the replies from outside the session's own commands. */
    public void send(Consumer<RespWriter> message) {
        message.accept(replies);
        showsData = true;
        peer.wake();
    }

    /**
     * Charges it for a word that stays on the heap for its sake, such as a channel or a watched key.
     *
     * @throws MemoryExhaustedException if that takes it past a limit, for which it is being closed
     */
    public void charge(Slice keptWord) {
        if (!peer.admitsKeptBytes((long) keptWord.length() + KEPT_WORD_OVERHEAD_BYTES)) {
            throw new MemoryExhaustedException("its client holds too much");
        }
    }

    /** Undoes a {@link #charge}. */
    public void refund(Slice keptWord) {
        peer.admitsKeptBytes(-(long) keptWord.length() - KEPT_WORD_OVERHEAD_BYTES);
    }

    /** Whether any reply since the last call could show data, and so has to pass the gate. */
    public boolean takeShowsData() {
        boolean shows = showsData;
        showsData = false;
        return shows;
    }

    /** Has the running command's reply wait for its commit, even in a group that acknowledges other writes early. */
    public void requireCommit() {
        requiresCommit = true;
    }

    /** Whether any reply since the last call has to wait for its commit. That lasts while a command has yet to reply. */
    public boolean takeRequiresCommit() {
        boolean requires = requiresCommit;
        requiresCommit = requires && suspension != null;
        return requires;
    }

    public Database database() {
        return database;
    }

    public void select(Database chosen) {
        database = chosen;
    }

    public String name() {
        return name;
    }

    public void name(String newName) {
        name = newName;
    }

    /** Whether it has any channel, pattern or shard channel. */
    public boolean isSubscribed() {
        return subscribed;
    }

    public void setSubscribed(boolean isSubscribed) {
        subscribed = isSubscribed;
    }

    /** In RESP2 a message looks like a reply, so a subscriber may do little but listen. */
    public boolean isOnlyListening() {
        return subscribed && !replies.isResp3();
    }

    public long createdMs() {
        return createdMs;
    }

    public @Nullable Command lastCommand() {
        return lastCommand;
    }

    public ReplyMode replyMode() {
        return replyMode;
    }

    public void replyMode(ReplyMode mode) {
        replyMode = mode;
    }

    /** Whether its commands enter the effect stream, which a script can turn off. Expiry always does. */
    public boolean hasEffects() {
        return hasEffects;
    }

    public void hasEffects(boolean has) {
        hasEffects = has;
    }

    /** Whether its reads count as uses, for eviction. */
    public boolean touchesKeys() {
        return touchesKeys;
    }

    public void touchesKeys(boolean touches) {
        touchesKeys = touches;
    }

    /** Whether {@code maxmemory-clients} may close it. */
    public boolean isEvictable() {
        return evictable;
    }

    public void setEvictable(boolean isEvictable) {
        evictable = isEvictable;
    }

    /** Set while a command has yet to reply. The session's further requests wait until then. */
    public @Nullable Suspension suspension() {
        return suspension;
    }

    /** Where the effect stream stood after this session's last write. */
    public long lastWriteOffset() {
        return lastWriteOffset;
    }

    public <S extends SessionState> @Nullable S state(Class<S> type) {
        for (int i = 0; i < states.size(); i++) {
            if (type.isInstance(states.get(i))) {
                return type.cast(states.get(i));
            }
        }
        return null;
    }

    public <S extends SessionState> S attach(S state) {
        states.add(state);
        return state;
    }

    /** Removes a state, and releases it. */
    public void detach(SessionState state) {
        if (states.remove(state)) {
            state.release();
        }
    }

    /** Removes and releases the state of this type, if there is one. */
    public void detach(Class<? extends SessionState> type) {
        SessionState state = state(type);
        if (state != null) {
            detach(state);
        }
    }

    /** Drops the queued commands and the watched keys, if there are any. */
    public void endTransaction() {
        for (int i = states.size() - 1; i >= 0; i--) {
            if (states.get(i).endsWithTransaction()) {
                states.remove(i).release();
            }
        }
    }

    public List<SessionState> states() {
        return List.copyOf(states);
    }

    public void onClose(Runnable listener) {
        closeListeners.add(listener);
    }

    /** For the peer to call, once, when it has gone. */
    public void closed() {
        if (suspension != null) {
            suspension.end();
        }
        states().forEach(this::detach);
        closeListeners.forEach(Runnable::run);
        replies.close();
    }

    void suspension(@Nullable Suspension current) {
        suspension = current;
    }

    void noteCommand(Command command) {
        // Most commands repeat the last, and storing a reference costs the collector's barrier.
        if (!command.equals(lastCommand)) {
            lastCommand = command;
        }
    }

    /** Ends a request, whose reply starts at this place and is dropped unless the client wants it. */
    void finishReply(long start) {
        if (replyMode != ReplyMode.ON) {
            replies.truncate(start);
            replyMode = suspension == null ? replyMode.forNextRequest() : replyMode;
        }
    }

    void noteWrite(long offset) {
        lastWriteOffset = offset;
    }

    void noteShowsData() {
        showsData = true;
    }
}
