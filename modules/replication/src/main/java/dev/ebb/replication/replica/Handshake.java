package dev.ebb.replication.replica;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.replication.history.DataOrigin;
import dev.ebb.replication.history.StreamPosition;
import dev.ebb.replication.link.ExtensionWords;
import dev.ebb.replication.link.Link;
import dev.ebb.replication.setup.ReplicationSettings;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A replica's handshake with its primary: PING, AUTH, several REPLCONFs and PSYNC. Each command is sent when the one
 * before it has been answered.
 */
final class Handshake {
    /** Valkey sends its newest format only to a replica that claims to read it. Redis refuses the option. */
    private static final String VALKEY_VERSION = "9.1.0";

    private static final String ORIGIN = "+ORIGIN ";

    /** The stream goes on from this position, after a snapshot if the sync is full. */
    record Outcome(boolean isFull, StreamPosition position) {}

    private final Deque<List<String>> questions = new ArrayDeque<>();
    private final Link link;
    private final @Nullable StreamPosition own;
    private String origin = DataOrigin.UNKNOWN;

    /** @param own where this server's data stands, if it knows */
    Handshake(
            Link link,
            ReplicationSettings settings,
            int listeningPort,
            @Nullable StreamPosition own,
            boolean asksTakeover) {
        this.link = link;
        this.own = own;
        questions.add(List.of("PING"));
        if (!settings.password().isEmpty()) {
            questions.add(
                    settings.user().isEmpty()
                            ? List.of("AUTH", settings.password())
                            : List.of("AUTH", settings.user(), settings.password()));
        }
        questions.add(List.of("REPLCONF", "listening-port", Integer.toString(settings.announcedPort(listeningPort))));
        if (!settings.announcedHost().isEmpty()) {
            questions.add(List.of("REPLCONF", "ip-address", settings.announcedHost()));
        }
        questions.add(capabilities());
        questions.add(List.of("REPLCONF", "version", VALKEY_VERSION));
        questions.add(List.of("REPLCONF", "ebb-origin", "?"));
        List<String> psync =
                own == null ? List.of("PSYNC", "?", "-1") : List.of("PSYNC", own.id(), Long.toString(own.offset() + 1));
        questions.add(
                asksTakeover
                        ? Stream.concat(psync.stream(), Stream.of("FAILOVER")).toList()
                        : psync);
        Lines.send(link, questions.element());
    }

    /** The origin of the primary's data, which is unknown unless the primary is Ebb. */
    String origin() {
        return origin;
    }

    /** Takes the answers that have come, and returns null until the last one has. */
    @Nullable
    Outcome advance(ByteChain input) throws SyncException {
        for (String answer = Lines.take(input); answer != null; answer = Lines.take(input)) {
            String question = questions.remove().get(0);
            if (questions.isEmpty()) {
                return outcome(answer);
            }
            if (!isAcceptable(question, answer)) {
                throw Lines.unexpected(question, answer);
            }
            if (answer.startsWith(ORIGIN)) {
                origin = answer.substring(ORIGIN.length());
            }
            Lines.send(link, questions.element());
        }
        return null;
    }

    private static List<String> capabilities() {
        List<String> words = new ArrayList<>(List.of("REPLCONF"));
        Stream.concat(
                        Stream.of("eof", "psync2", "ebb-lz4", "ebb-chunks"),
                        Stream.of(Extension.values()).map(ExtensionWords::capability))
                .forEach(capability -> words.addAll(List.of("capa", capability)));
        return words;
    }

    private static boolean isAcceptable(String question, String answer) {
        return answer.startsWith("+")
                || switch (question) {
                    case "PING" -> answer.startsWith("-NOAUTH") || answer.startsWith("-NOPERM");
                    case "REPLCONF" -> answer.startsWith("-");
                    default -> false;
                };
    }

    private Outcome outcome(String answer) throws SyncException {
        String[] words = answer.split(" ");
        if (words[0].equals("+FULLRESYNC") && words.length == 3) {
            StreamPosition position = StreamPosition.parse(words[1], words[2]);
            if (position != null) {
                return new Outcome(true, position);
            }
        } else if (words[0].equals("+CONTINUE") && own != null) {
            String id = words.length > 1 ? words[1] : own.id();
            if (StreamPosition.isId(id)) {
                return new Outcome(false, new StreamPosition(id, own.offset()));
            }
        }
        throw Lines.unexpected("PSYNC", answer);
    }
}
