package dev.ebb.consensus.setup;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Syntax;
import dev.ebb.server.host.OptionalPath;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The directives of consensus mode. */
public final class ConsensusSettings {
    private static final int MIN_PEERS = 3;
    private static final int MAX_PEERS = 7;

    private final Directive<List<PeerAddress>> peers;
    private final Directive<Map<String, String>> routes;
    private final Directive<Integer> electionMs;
    private final Directive<Acknowledge> acknowledge;
    private final Directive<Long> compactBytes;
    private final Directive<Boolean> allowsPlaintext;
    private final Directive<Optional<Path>> authorityFile;

    public ConsensusSettings(Directives directives) {
        peers = directives
                .declare(
                        "consensus-peers",
                        commaList(
                                "host:port:raftport, with commas between",
                                ConsensusSettings::parsePeers,
                                (List<PeerAddress> list) -> list.stream().map(PeerAddress::toString)),
                        List.of(),
                        "The nodes of a consensus group, this one among them, or this one alone. When the group is new, the first node in the list creates it.")
                .fixedAtStart();
        routes = directives.declare(
                "consensus-routes",
                commaList(
                        "host:port=host:port, with commas between",
                        ConsensusSettings::parseRoutes,
                        (Map<String, String> map) -> map.entrySet().stream().map(Object::toString)),
                Map.of(),
                "Makes this node reach a peer's Raft port through another address, such as a proxy or a tunnel. A change applies only to peers that the node has not yet connected to.");
        electionMs = directives
                .integer(
                        "consensus-election-timeout",
                        1000,
                        200,
                        60_000,
                        "The least time, in milliseconds, that the leader must be silent before the others elect a new one.")
                .fixedAtStart();
        acknowledge = directives.choice(
                "consensus-acknowledge",
                Acknowledge.MAJORITY,
                "Who must have a write before the client gets its reply: a majority of the group, or only the leader. With `leader`, a failover can lose the last writes.");
        compactBytes = directives.size(
                "consensus-compact-size",
                64 << 20,
                1024,
                "Replaces the Raft log with a snapshot once the log has grown by this size or by the last snapshot's size, whichever is larger.");
        allowsPlaintext = directives
                .yesNo(
                        "consensus-allow-plaintext",
                        false,
                        "Opens the Raft port beyond loopback without TLS. Whoever reaches it can read and change all data.")
                .fixedAtStart();
        authorityFile = directives.declare(
                "consensus-ca-cert-file",
                OptionalPath.SYNTAX,
                Optional.empty(),
                "The only certificate authorities that the Raft port trusts, in PEM. If unset, it trusts the same authorities as `tls-port`.");
    }

    public List<PeerAddress> peers() {
        return peers.get();
    }

    /** Whether the list names this node alone. Others may have joined since it started. */
    public boolean isGroupOfOne() {
        return peers().size() == 1;
    }

    /** Where this node dials the peer's Raft port. */
    public String routeTo(PeerAddress peer) {
        return routes.get().getOrDefault(peer.name(), peer.raftAddress());
    }

    public Duration electionTimeout() {
        return Duration.ofMillis(electionMs.get());
    }

    public Acknowledge acknowledge() {
        return acknowledge.get();
    }

    public long compactBytes() {
        return compactBytes.get();
    }

    public boolean allowsPlaintext() {
        return allowsPlaintext.get();
    }

    Directive<Optional<Path>> authorityFile() {
        return authorityFile;
    }

    /** Spaces separate as commas do, since people type both. */
    private static <T> Syntax<T> commaList(
            String description, Function<List<String>, T> parser, Function<T, Stream<String>> items) {
        return new Syntax<>() {
            @Override
            public T parse(List<String> words) {
                return parser.apply(Stream.of(String.join(",", words).split("[,\\s]+"))
                        .filter(item -> !item.isEmpty())
                        .toList());
            }

            @Override
            public List<String> format(T value) {
                return List.of(items.apply(value).collect(Collectors.joining(",")));
            }

            @Override
            public String describe() {
                return description;
            }
        };
    }

    private static List<PeerAddress> parsePeers(List<String> items) {
        List<PeerAddress> list = items.stream().map(PeerAddress::parse).toList();
        if (list.size() > 1 && (list.size() < MIN_PEERS || list.size() > MAX_PEERS)) {
            throw new IllegalArgumentException("it takes this node alone, or from " + MIN_PEERS + " to " + MAX_PEERS
                    + " peers, best three or five, not " + list.size());
        }
        if (list.stream()
                        .flatMap(peer -> Stream.of(peer.name(), peer.raftAddress()))
                        .distinct()
                        .count()
                < 2L * list.size()) {
            throw new IllegalArgumentException("it names a host's port twice");
        }
        return list;
    }

    private static Map<String, String> parseRoutes(List<String> items) {
        Map<String, String> map = new LinkedHashMap<>();
        for (String item : items) {
            if (!item.matches("[^=]+:\\d{1,5}=[^=]+:\\d{1,5}")) {
                throw new IllegalArgumentException(
                        "a route is host:port=host:port, and " + Words.quote(Slice.of(item)) + " is not");
            }
            map.put(item.split("=")[0], item.split("=")[1]);
        }
        return Collections.unmodifiableMap(map);
    }
}
