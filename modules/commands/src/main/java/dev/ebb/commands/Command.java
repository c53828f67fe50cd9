package dev.ebb.commands;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.commands.declaration.Group;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.commands.declaration.Usage;
import dev.ebb.keyspace.Database;
import dev.ebb.resp.Request;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One command of one server: its declaration, its handler and its statistics. */
public final class Command {
    /** Finds the flags of one request, for a command such as EVAL, whose words say what it may do. */
    public interface FlagRule {
        /** The request has the right arity, but may be wrong in any other way. */
        Set<Flag> apply(Set<Flag> declared, Request request);
    }

    /** Finds the requests of a DENYOOM command that would store nothing, given the data, and so may run on a full server. */
    public interface OomExemption {
        /** It runs in a scope. The request has the right arity, but may be wrong in any other way. */
        boolean covers(Database database, Request request);
    }

    private final Usage usage;
    private final Group group;
    private final String summary;
    private final int arity;
    private final int flagBits;
    private final int memberIndex;
    private final Set<Flag> flagsView;
    private final @Nullable FlagRule flagRule;
    private final @Nullable OomExemption oomExemption;
    private final List<Keys> keys;
    private final Keys.@Nullable Range shardChannels;
    private final boolean isBrief;
    private Consumer<Call> handler;
    private final NameIndex subcommands = new NameIndex();
    private final CommandFigures figures = new CommandFigures();

    private boolean renamed;

    private Command(Declaration declaration, Group group) {
        this.group = group;
        usage = declaration.usage;
        summary = declaration.summary;
        arity = declaration.arity;
        flagsView = Collections.unmodifiableSet(EnumSet.copyOf(declaration.flags));
        flagBits = flagsView.stream().mapToInt(Command::bit).sum();
        memberIndex = declaration.memberIndex;
        flagRule = declaration.flagRule;
        oomExemption = declaration.oomExemption;
        keys = List.copyOf(declaration.keys);
        shardChannels = declaration.shardChannels;
        isBrief = declaration.isBrief || (has(Flag.FAST) && !keys.isEmpty());
        handler = requireNonNull(declaration.handler, usage.name());
    }

    /** Begins a declaration. See {@link Usage} for the notation. */
    public static Declaration of(String usage) {
        return new Declaration(Usage.parse(usage));
    }

    /** In lower case, such as {@code get} or {@code object|freq}. */
    public String name() {
        return usage.name();
    }

    public Usage usage() {
        return usage;
    }

    public Group group() {
        return group;
    }

    public String summary() {
        return summary;
    }

    public int arity() {
        return arity;
    }

    /** See {@link Declaration#memberAt}. 0 for a command that looks up no member. */
    public int memberIndex() {
        return memberIndex;
    }

    public boolean accepts(int words) {
        return arity < 0 ? words >= -arity : words == arity;
    }

    public boolean has(Flag flag) {
        return (flagBits & bit(flag)) != 0;
    }

    /**
     * Whether it does nothing but a little work on its keys, provided that its words and their values are small. It must
     * change nothing that {@link Admission} checks, because a run of such commands is admitted only once.
     */
    boolean isBrief() {
        return isBrief;
    }

    /** The flags by which {@link Admission} judges this request. */
    Set<Flag> flagsFor(Request request) {
        return flagRule == null ? flagsView : flagRule.apply(flagsView, request);
    }

    boolean isExemptFromOom(Database database, Request request) {
        return oomExemption != null && oomExemption.covers(database, request);
    }

    public List<Keys> keys() {
        return keys;
    }

    /**
     * Which words are shard channels. Cluster clients route by them as by keys, but ACLs and all else do not treat them
     * as keys.
     */
    public Keys.@Nullable Range shardChannels() {
        return shardChannels;
    }

    public Stream<Slice> keysIn(Request request) {
        return keys.stream().flatMap(some -> some.place().in(request).mapToObj(request::get));
    }

    public List<Command> subcommands() {
        return subcommands.all();
    }

    void wrapHandler(UnaryOperator<Consumer<Call>> wrapping) {
        handler = wrapping.apply(handler);
    }

    public CommandFigures figures() {
        return figures;
    }

    void markRenamed() {
        renamed = true;
    }

    /** The request with the true name as its first word, so that a server with other renames can replay it. */
    Request underTrueName(Request request) {
        if (!renamed) {
            return request;
        }
        List<Slice> words = new ArrayList<>(request.from(0));
        words.set(0, Slice.of(usage.firstWord().toUpperCase(Locale.ROOT)));
        return Request.of(words);
    }

    NameIndex subcommandIndex() {
        return subcommands;
    }

    void handle(Call call) {
        handler.accept(call);
    }

    private static int bit(Flag flag) {
        return 1 << flag.ordinal();
    }

    /** A command before it joins a table. */
    public static final class Declaration {
        private final Usage usage;
        private final EnumSet<Flag> flags = EnumSet.noneOf(Flag.class);
        private final List<Keys> keys = new ArrayList<>();
        private String summary = "";
        private int arity;
        private boolean isBrief;
        private int memberIndex;
        private Keys.@Nullable Range shardChannels;
        private @Nullable FlagRule flagRule;
        private @Nullable OomExemption oomExemption;
        private @Nullable Consumer<Call> handler;

        private Declaration(Usage usage) {
            this.usage = usage;
            arity = usage.arity();
        }

        public Declaration summary(String sentence) {
            summary = sentence;
            return this;
        }

        /** For the few commands that Redis checks less strictly than their usage says. */
        public Declaration atLeast(int words) {
            arity = -words;
            return this;
        }

        public Declaration flags(Flag... more) {
            flags.addAll(List.of(more));
            return this;
        }

        /** For a command that is {@linkplain Command#isBrief brief}, though Redis does not flag it as fast. */
        public Declaration brief() {
            isBrief = true;
            return this;
        }

        public Declaration flagRule(FlagRule rule) {
            flagRule = rule;
            return this;
        }

        public Declaration oomExemption(OomExemption exemption) {
            oomExemption = exemption;
            return this;
        }

        public Declaration keys(Keys... more) {
            keys.addAll(List.of(more));
            return this;
        }

        /** @param last counts from the end when negative */
        public Declaration shardChannels(int first, int last) {
            shardChannels = new Keys.Range(first, last, 1);
            return this;
        }

        /** Says which word usually names a member or a field of the first key, so that it can be prefetched. */
        public Declaration memberAt(int index) {
            memberIndex = index;
            return this;
        }

        public Declaration handler(Consumer<Call> newHandler) {
            handler = newHandler;
            return this;
        }

        Command build(Group group) {
            return new Command(this, group);
        }
    }
}
