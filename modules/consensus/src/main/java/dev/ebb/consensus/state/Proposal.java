package dev.ebb.consensus.state;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.commands.acl.Users;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a member asks its leader to change. The member has checked its client's rights, and read any file. */
public record Proposal(Type type, List<Slice> words) {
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

    public static Proposal decode(byte[] bytes) {
        List<Slice> all = Words.split(Slice.of(bytes));
        return new Proposal(Type.valueOf(all.get(0).toString()), all.subList(1, all.size()));
    }

    /** Passwords leave this node only as hashes. */
    public byte[] encode() {
        Stream<Slice> sent = type == Type.EDIT_USER
                ? Stream.concat(Stream.of(words.get(0)), words.stream().skip(1).map(Users::withPasswordHashed))
                : words.stream();
        return Slice.of(Stream.concat(Stream.of(type.name()), sent.map(Words::quoteIfNeeded))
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
