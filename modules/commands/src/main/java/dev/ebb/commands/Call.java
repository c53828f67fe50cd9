package dev.ebb.commands;

import dev.ebb.base.bytes.Doubles;
import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.ValueType;
import dev.ebb.keyspace.effects.Effect;
import dev.ebb.keyspace.expiry.Deadlines;
import dev.ebb.keyspace.expiry.TtlUnit;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.resp.Request;
import dev.ebb.resp.RespWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One run of one command, as its handler sees it: the words, the keys that they name, and the reply.
 *
 * <p>A command that changes data goes into the effect stream as it came. One whose outcome depends on the clock, on
 * chance or on rounding says what it did with {@link #effect} instead. The call is reused, so a handler keeps nothing
 * of it.
 */
public final class Call {
    private static final Slice DEL = Slice.of("DEL");
    private static final Slice PEXPIREAT = Slice.of("PEXPIREAT");

    private final Executor executor;
    private final Keyspace keyspace;
    private Session session;
    private Command command;
    private Request request;
    private boolean statesEffects;
    private boolean relaysError;
    private boolean blocks;
    private int lastKeywordIndex;
    private @Nullable CommandException failure;

    Call(Executor executor, Session session, Command command, Request request) {
        this.executor = executor;
        this.keyspace = executor.keyspace();
        this.session = session;
        this.command = command;
        this.request = request;
    }

    public Session session() {
        return session;
    }

    /** The session of the client behind this call. Inside a script, {@link #session()} is the script's own. */
    public Session client() {
        return isInScript() ? executor.outermostSession() : session;
    }

    public Command command() {
        return command;
    }

    public Request request() {
        return request;
    }

    public RespWriter reply() {
        return session.replies();
    }

    public Keyspace keyspace() {
        return keyspace;
    }

    public Database database() {
        return session.database();
    }

    public long nowMs() {
        return keyspace.clock().nowMs();
    }

    // The words. The name is word 0. Asking for one past the last is a syntax error.

    public int size() {
        return request.size();
    }

    public Slice word(int index) {
        if (index >= request.size()) {
            throw Errors.syntax();
        }
        return request.get(index);
    }

    public List<Slice> wordsFrom(int index) {
        return request.from(index);
    }

    public String text(int index) {
        return word(index).toString();
    }

    /** The word in lower case, to switch on. */
    public String keyword(int index) {
        lastKeywordIndex = index;
        return word(index).keyword();
    }

    /** Whether there is such a word, and it is this lower-case keyword in any letter case. */
    public boolean is(int index, String keyword) {
        lastKeywordIndex = index;
        return index < request.size() && request.get(index).is(keyword);
    }

    public long integer(int index) {
        return integer(index, Errors.NOT_INTEGER);
    }

    public long integer(int index, String error) {
        return parseInteger(word(index), error);
    }

    /** The error is for a word that is no integer and for one out of range alike. */
    public long integer(int index, long min, long max, String error) {
        long number = integer(index, error);
        if (number < min || number > max) {
            throw Errors.of(error);
        }
        return number;
    }

    /** An integer whose sign selects an option. {@code Long.MIN_VALUE} is refused, as it cannot be negated. */
    public long negatable(int index) {
        long number = integer(index);
        if (number == Long.MIN_VALUE) {
            throw Errors.outOfRange(-Long.MAX_VALUE, Long.MAX_VALUE);
        }
        return number;
    }

    public double real(int index) {
        return real(index, Errors.NOT_FLOAT);
    }

    public double real(int index, String error) {
        double number = Doubles.parse(word(index));
        if (Double.isNaN(number)) {
            throw Errors.of(error);
        }
        return number;
    }

    public static long parseInteger(Slice text, String error) {
        long number = Numbers.parseOrMin(text);
        if (number == Long.MIN_VALUE && !Numbers.isLong(text)) {
            throw Errors.of(error);
        }
        return number;
    }

    /** The database with this number. */
    public Database database(long number) {
        if (number != (int) number) {
            throw Errors.outOfRange(Integer.MIN_VALUE, Integer.MAX_VALUE);
        }
        if (number < 0 || number >= (obeysClusterMode() ? 1 : keyspace.databaseCount())) {
            throw Errors.of("DB index is out of range");
        }
        return keyspace.database((int) number);
    }

    /** Whether a shard's limits hold. They don't in a replay, since a group's log can be older than its cluster. */
    public boolean obeysClusterMode() {
        return keyspace.slots().isSharded() && !keyspace.rules().isApplying();
    }

    public long maxStringBytes() {
        return executor.maxStringBytes();
    }

    /** Refuses a string that would be longer than a client could send. */
    public void checkStringLength(long bytes) {
        if (bytes < 0 || bytes > maxStringBytes()) {
            throw Errors.of("string exceeds maximum allowed size (proto-max-bulk-len)");
        }
    }

    /**
     * Refuses to make data that an attached copy cannot hold, and otherwise notes the use of the extension. A replay is
     * never refused. A handler calls this after its other checks and before its first change, since a use that is
     * noted for a failed command would keep older replicas from resuming.
     */
    public void require(Extension extension) {
        String objection =
                keyspace.rules().isApplying() ? null : keyspace.extensions().objection(extension);
        if (objection != null) {
            throw Errors.of(objection);
        }
        keyspace.extensions().noteUse(extension);
    }

    /**
     * Notes the use of an extension by a replayed command, before anything can make it fail. A replica passes its
     * primary's command on even if that changes nothing here, and an older copy down the chain would not know it.
     */
    public void noteIfReplayed(Extension extension) {
        if (keyspace.rules().isApplying()) {
            keyspace.extensions().noteUse(extension);
        }
    }

    // The keys, by the index of their word. A key of another type is an error.

    public <V extends Value> @Nullable V find(int index, ValueType<V> type) {
        return as(type, database().find(word(index)));
    }

    public <V extends Value> @Nullable V edit(int index, ValueType<V> type, KeyEvent event) {
        return as(type, database().edit(word(index), event));
    }

    public <V extends Value> V editOrCreate(int index, ValueType<V> type, KeyEvent event) {
        V value = edit(index, type, event);
        return value == null ? database().create(word(index), type, event) : value;
    }

    public static <V extends Value> @Nullable V as(ValueType<V> type, @Nullable Value value) {
        if (value != null && value.type().id() != type.id()) {
            throw Errors.wrongType();
        }
        return type.valueClass().cast(value);
    }

    // Deadlines.

    /** The absolute deadline for a TTL argument, in a command whose first argument is the key that it is for. */
    public long deadline(long amount, TtlUnit unit) {
        return deadline(word(1), amount, unit);
    }

    /** The absolute deadline for a TTL argument of this key, or of one of its fields or members. */
    public long deadline(Slice key, long amount, TtlUnit unit) {
        long deadlineMs = executor.deadlines().resolve(database(), key, amount, unit);
        if (deadlineMs == Deadlines.OVERFLOW) {
            throw Errors.invalidExpireTime(command);
        }
        return deadlineMs;
    }

    /** Whether giving a key this deadline deletes it instead. */
    public boolean isPast(long deadlineMs) {
        return executor.deadlines().isPast(deadlineMs);
    }

    /** Gives a key a deadline, or deletes it if that has passed, and states the effect. */
    public void expireAt(Value value, long deadlineMs) {
        if (isPast(deadlineMs)) {
            delete(value);
        } else {
            stateDeadline(database(), value.key(), deadlineMs);
            database().setDeadline(value, deadlineMs, KeyEvent.EXPIRE);
        }
    }

    /** Deletes a key, and states the effect. */
    public void delete(Value value) {
        effect(DEL).word(value.key());
        database().delete(value, KeyEvent.DEL);
    }

    // Effects and waiting.

    /** Starts an effect, whose words follow. The request itself then stays out of the stream. */
    public Effect effect(Slice name) {
        return beginEffect(database()).word(name);
    }

    public Effect effect(String name) {
        return beginEffect(database()).word(name);
    }

    /** Puts the request in the stream though it changed no key. */
    public void effectAsGiven() {
        statesEffects = true;
        if (session.hasEffects()) {
            keyspace.effects().add(database().index(), command.underTrueName(request));
        }
    }

    /** Sends the request to the replicas but not to the AOF, as for a published message. */
    public void messageAsGiven() {
        keyspace.effects().addMessage(command.underTrueName(request));
    }

    /** Replies with an error and counts as failed, for a handler that cannot throw because it may have made changes. */
    public void fail(String error) {
        reply().error(error);
        failure = new CommandException(error);
    }

    /** Says that the reply is the error of a command that this one ran, which has been counted. */
    public void relaysError() {
        relaysError = true;
    }

    /** Keeps the request out of the stream, for a command that only runs others. */
    public void noEffect() {
        statesEffects = true;
    }

    /** False within a transaction or a script, and during replay: the reply is then due at once. */
    public boolean maySuspend() {
        return executor.maySuspend();
    }

    public boolean isInScript() {
        return executor.isInScript();
    }

    /** Ends the call without a reply. */
    public Suspension suspend() {
        return executor.suspensions().begin(session);
    }

    /** Ends the call without a reply, to run it again when a key changes. It replies nil where it cannot wait. */
    public void block(Wait wait) {
        // A blocked request that was retried and still found nothing is already waiting, and keeps its place in the
        // queue.
        if (session.suspension() == null) {
            executor.blockedKeys().block(this, wait);
        }
        blocks = session.suspension() != null;
    }

    /**
     * Has the clients that are blocked on a key try again after a delay. It is for a wait that the mere passing of time
     * can end, with no change to the key.
     */
    public void wakeWaitersOf(int keyIndex, long delayMs) {
        executor.blockedKeys().wakeAfter(database(), word(keyIndex), delayMs);
    }

    /** Runs a task once the command, or the transaction or script around it, is complete. */
    public void afterwards(Runnable task) {
        executor.afterwards(task);
    }

    Call begin(Session caller, Command called, Request words) {
        session = caller;
        command = called;
        request = words;
        statesEffects = false;
        relaysError = false;
        blocks = false;
        lastKeywordIndex = 0;
        failure = null;
        return this;
    }

    void stateDeadline(Database database, Slice key, long deadlineMs) {
        beginEffect(database).word(PEXPIREAT).word(key).word(deadlineMs);
    }

    void noteFailure(CommandException error) {
        failure = error;
    }

    /** The error that ended the handler, if one did. */
    @Nullable
    CommandException failure() {
        return failure;
    }

    /** The word that the handler last tried as a keyword, or 0. After a syntax error it is the likely culprit. */
    int lastKeywordIndex() {
        return lastKeywordIndex;
    }

    boolean statesEffects() {
        return statesEffects;
    }

    /** Whether the call has ended without a reply, to wait for a key. */
    public boolean blocks() {
        return blocks;
    }

    boolean isRelayingError() {
        return relaysError;
    }

    private Effect beginEffect(Database database) {
        statesEffects = true;
        return session.hasEffects()
                ? keyspace.effects().add(database.index())
                : keyspace.effects().ignore();
    }
}
