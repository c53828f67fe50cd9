package dev.ebb.commands.tracking;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.commands.Executor;
import dev.ebb.commands.Session;
import dev.ebb.commands.SessionState;
import dev.ebb.commands.Transaction;
import dev.ebb.resp.RespWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One client's tracking, from CLIENT TRACKING ON until OFF. */
final class Tracker implements SessionState {
    private static final Slice CHANNEL = Slice.of("__redis__:invalidate");

    private final Tracking tracking;
    private final Executor executor;
    private final Session session;
    private final Predicate<Slice> mayRead;
    private final NavigableSet<Slice> prefixes = new TreeSet<>();
    private Mode mode = Mode.READS;
    private long redirectId;
    private boolean noLoop;
    private boolean redirectBroken;
    /** Whether CLIENT CACHING has reversed the mode's default for the next command or transaction. */
    private boolean excepting;

    Tracker(Tracking tracking, Executor executor, Session session, Predicate<Slice> mayRead) {
        this.mayRead = mayRead;
        this.tracking = tracking;
        this.executor = executor;
        this.session = session;
    }

    @Override
    public void release() {
        tracking.left(this);
    }

    @Override
    public void commandRefused() {
        commandEnded();
    }

    @Override
    public String flags() {
        return "t" + (redirectBroken ? "R" : "") + (mode == Mode.BCAST ? "B" : "");
    }

    @Override
    public void describe(Map<String, String> fields) {
        fields.put("redir", Long.toString(redirectId));
    }

    void configure(TrackingOptions options) {
        mode = options.mode();
        redirectId = options.redirectId();
        noLoop = options.noLoop();
        redirectBroken = false;
    }

    Session session() {
        return session;
    }

    long id() {
        return session.id();
    }

    Mode mode() {
        return mode;
    }

    long redirectId() {
        return redirectId;
    }

    NavigableSet<Slice> prefixes() {
        return prefixes;
    }

    /** As CLIENT TRACKINGINFO shows them. */
    List<String> flagWords() {
        List<String> words = new ArrayList<>(List.of("on"));
        if (mode != Mode.READS) {
            words.add(Syntaxes.spell(mode));
        }
        if (excepting && (mode == Mode.OPTIN || mode == Mode.OPTOUT)) {
            words.add(mode == Mode.OPTIN ? "caching-yes" : "caching-no");
        }
        if (noLoop) {
            words.add("noloop");
        }
        if (redirectBroken) {
            words.add("broken_redirect");
        }
        return words;
    }

    void exceptNextCommand() {
        excepting = true;
    }

    void commandEnded() {
        excepting &= session.state(Transaction.class) != null;
    }

    boolean cachesWhatItReads() {
        return switch (mode) {
            case READS -> true;
            case OPTIN -> excepting;
            case OPTOUT -> !excepting;
            case BCAST -> false;
        };
    }

    /** @param author null for a change that no client made */
    boolean wantsChangesBy(@Nullable Session author) {
        return !noLoop || !session.equals(author);
    }

    /** Names only the keys that this client's user may read now, whichever connection the message is redirected to. */
    void invalidate(Collection<Slice> keys) {
        List<Slice> readable = keys.stream().filter(mayRead).toList();
        if (!readable.isEmpty()) {
            send(out -> out.bulks(readable));
        }
    }

    void invalidateAll() {
        send(RespWriter::nil);
    }

    /**
     * RESP2 has no push messages, so under it an invalidation can only be redirected to a connection that has
     * subscribed.
     */
    private void send(Consumer<RespWriter> keys) {
        Session target = redirectId == 0 ? session : executor.clients().get(redirectId);
        if (target == null) {
            reportBrokenRedirect();
        } else if (target.replies().isResp3()) {
            push(target, keys, Slice.of("invalidate"));
        } else if (redirectId != 0 && target.isSubscribed()) {
            push(target, keys, Slice.of("message"), CHANNEL);
        }
    }

    private void reportBrokenRedirect() {
        redirectBroken = true;
        if (session.replies().isResp3()) {
            push(session, out -> out.integer(redirectId), Slice.of("tracking-redir-broken"));
        }
    }

    private void push(Session target, Consumer<RespWriter> body, Slice... heading) {
        executor.pushes().send(target, out -> {
            out.push(heading.length + 1L);
            for (Slice word : heading) {
                out.bulk(word);
            }
            body.accept(out);
        });
    }
}
