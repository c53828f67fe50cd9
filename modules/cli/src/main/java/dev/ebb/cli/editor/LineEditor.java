package dev.ebb.cli.editor;

import java.util.HashMap;
import java.util.List;
import org.jline.reader.Candidate;
import org.jline.reader.impl.DefaultParser;
import org.jline.reader.impl.LineReaderImpl;
import org.jline.terminal.Terminal;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStringBuilder;
import org.jline.utils.AttributedStyle;

/** JLine's editor, set up to return a line exactly as it was typed, with completion on Tab and a hint after the line. */
public final class LineEditor extends LineReaderImpl {
    private CommandGrammar grammar = CommandGrammar.EMPTY;

    public LineEditor(Terminal terminal, CommandHistory commandHistory) {
        super(terminal, "ebb", new HashMap<>());
        // JLine would otherwise expand "!" and remove backslashes, as a shell does.
        setOpt(Option.DISABLE_EVENT_EXPANSION);
        setParser(new DefaultParser().escapeChars(null));
        setOpt(Option.CASE_INSENSITIVE);
        setOpt(Option.CASE_INSENSITIVE_SEARCH);
        unsetOpt(Option.INSERT_TAB);
        setVariable(SECONDARY_PROMPT_PATTERN, "");
        setHistory(commandHistory);
        setCompleter(
                (reader, line, candidates) -> grammar.completions(line.line().substring(0, line.cursor()))
                        .forEach(word -> candidates.add(new Candidate(word))));
    }

    public void use(CommandGrammar serversGrammar) {
        grammar = serversGrammar;
    }

    /** JLine's own hints are not used: they drop parts of a text that starts with a bracket, and wrap at the margin. */
    @Override
    public AttributedString getDisplayedBufferWithPrompts(List<AttributedString> secondaryPrompts) {
        // JLine clears doAutosuggestion for a finished line, and sets post for a list of completions or a search.
        boolean wantsHint = doAutosuggestion && post == null && buf.cursor() == buf.length();
        AttributedString shown = super.getDisplayedBufferWithPrompts(secondaryPrompts);
        String line = buf.toString();
        int columns = size.getColumns();
        if (!wantsHint
                || columns == 0
                || line.contains("\n")
                || terminal.getType().startsWith(Terminal.TYPE_DUMB)) {
            return shown;
        }
        int room = columns - 1 - shown.columnLength() % columns;
        String hint = grammar.hint(line);
        return new AttributedStringBuilder()
                .append(shown)
                .styled(AttributedStyle.DEFAULT.faint(), hint.substring(0, Math.min(hint.length(), room)))
                .toAttributedString();
    }
}
