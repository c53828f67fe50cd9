package dev.ebb.commands.acl;

/** An access rule that can't be applied. The message is fit for a log: it holds no password. */
public final class RuleException extends IllegalArgumentException {
    static final String SYNTAX = "Syntax error";

    private static final long serialVersionUID = 1;

    private final String reply;

    RuleException(String problem) {
        super(problem);
        reply = problem;
    }

    RuleException(String rule, RuleException cause) {
        super("'" + rule.replaceFirst("(?s)([<>#!]).+", "$1...") + "': " + cause.reply, cause);
        reply = "Error in ACL SETUSER modifier '" + rule + "': " + cause.reply;
    }

    /** The error for the client that sent the rule. Unlike the message, it may quote the rule. */
    public String reply() {
        return reply;
    }
}
