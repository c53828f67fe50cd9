package dev.ebb.scripting;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.TestClient;
import dev.ebb.commands.TestEngine;
import dev.ebb.commands.TestNode;
import dev.ebb.scripting.eval.ScriptCache;
import dev.ebb.scripting.run.CommandAccess;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A test node that runs scripts. */
final class ScriptNode implements AfterEachCallback {
    final TestNode node = new TestNode();

    private Runnable whileBusy = () -> {};

    ScriptNode() {
        TestEngine engine = node.engine;
        var commands = new CommandAccess(
                engine.table(), engine.admission(), engine.restrictions(), engine.access(), engine.executor());
        new Scripting(
                commands,
                new ScriptCache(node.directives, node.statistics),
                () -> whileBusy.run(),
                node.directives,
                node.statistics);
    }

    /** Sets what other clients do while a script is slow. */
    void whileBusy(Runnable others) {
        whileBusy = others;
    }

    /** The reply in short, less the place that an error ends with. */
    String eval(String script) {
        return TestClient.show(node.ask("EVAL", script, "0")).replaceFirst(" script: \\p{XDigit}{40}.*", "");
    }

    /** Runs lines of {@code script --> reply}. */
    void expect(String transcript) {
        for (String line : transcript.lines().toList()) {
            String[] sides = line.split(" +--> ", 2);
            assertThat(eval(sides[0])).as(sides[0]).isEqualTo(sides[1]);
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        node.close();
    }
}
