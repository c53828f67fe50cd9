package dev.ebb.consensus.state;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.commands.acl.Users;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a member asks its leader to change. The member has checked its client's rights, and read any file.
 *
 * @param author is set on a change of users that one node passes on to another
 */
public record Proposal(
        Type type, List<Slice> words, @Nullable Author author) {
    private static final String AUTHOR_MARK = "BY";

    /**
     * The client's user, as the member knew it when it checked the rights. The member's users may be out of date, so the
     * leader that decides compares this with its own. A user that has just been revoked could otherwise restore itself.
     */
    public record Author(String name, String rulesDigest) {}

    /** The names go over the network, so they never change. */
    public enum Type {
        /** A name, and the rules of ACL SETUSER. */
        EDIT_USER,
        /** Names. */
        DELETE_USERS,
        /** For each user, its name and all its rules, with spaces between. */
        REPLACE_USERS,
        /** A source that compiles. */
        LOAD_SCRIPT,
        FLUSH_SCRIPTS,
        /** Directives and values, by turns. */
        SHARE_SETTINGS,
        /** Directives. */
        UNSHARE_SETTINGS,
        /** Asks for an entry that changes nothing, but at which release 0.1.0 stops. */
        FENCE
    }

    /** It keeps copies of the words. */
    public Proposal {
        words = words.stream().map(Slice::copy).toList();
    }

    public Proposal(Type type, List<Slice> words) {
        this(type, words, null);
    }

    public static Proposal decode(byte[] bytes) {
        List<Slice> all = Words.split(Slice.of(bytes));
        Author author = null;
        if (all.get(0).toString().equals(AUTHOR_MARK)) {
            author = new Author(all.get(1).toString(), all.get(2).toString());
            all = all.subList(3, all.size());
        }
        return new Proposal(Type.valueOf(all.get(0).toString()), all.subList(1, all.size()), author);
    }

    Proposal by(Author newAuthor) {
        return new Proposal(type, words, newAuthor);
    }

    /** Passwords leave this node only as hashes. */
    public byte[] encode() {
        Stream<Slice> sent = type == Type.EDIT_USER
                ? Stream.concat(Stream.of(words.get(0)), words.stream().skip(1).map(Users::withPasswordHashed))
                : words.stream();
        Stream<String> head = author == null
                ? Stream.of(type.name())
                : Stream.of(AUTHOR_MARK, author.name, author.rulesDigest, type.name());
        return Slice.of(Stream.concat(head.map(Slice::of), sent)
                        .map(Words::quoteIfNeeded)
                        .collect(Collectors.joining(" ")))
                .toBytes();
    }

    public boolean changesUsers() {
        return type == Type.EDIT_USER || type == Type.DELETE_USERS || type == Type.REPLACE_USERS;
    }

    /** The words may hold a password, and so stay out of logs. */
    @Override
    public String toString() {
        return type.name();
    }
}
