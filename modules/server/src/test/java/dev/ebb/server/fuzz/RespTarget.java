package dev.ebb.server.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.resp.ProtocolException;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;
import java.util.ArrayList;
import java.util.List;

/** Any bytes give the same requests, or the same complaint, however they are split on arrival. */
public final class RespTarget {
    private RespTarget() {}

    public static void fuzzerTestOneInput(byte[] bytes) {
        assertThat(read(bytes, 1)).isEqualTo(read(bytes, bytes.length));
    }

    private static List<String> read(byte[] bytes, int step) {
        RequestReader reader = RequestReader.standalone();
        List<String> seen = new ArrayList<>();
        Request request = new Request();
        try {
            for (int at = 0; at < bytes.length; at += step) {
                reader.input().append(bytes, at, step);
                while (reader.next(request)) {
                    seen.add(request.toString());
                    reader.consume(request);
                }
            }
        } catch (ProtocolException e) {
            seen.add(e.getMessage());
        }
        return seen;
    }
}
