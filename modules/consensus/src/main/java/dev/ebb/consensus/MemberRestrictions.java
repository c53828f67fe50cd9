package dev.ebb.consensus;

import dev.ebb.base.settings.Directive;
import dev.ebb.commands.Restrictions;
import dev.ebb.consensus.members.Fitness;
import java.util.Optional;

/**
 * What a member refuses its clients in each state of its {@link RoleMachine}, and the errors that say so.
 *
 * @param servesStale {@code replica-serve-stale-data}
 */
record MemberRestrictions(RoleMachine roles, Directive<?> servesStale) {
    void addTo(Restrictions restrictions) {
        restrictions.add(
                Restrictions.Kind.HANDED_OVER,
                roles::isDismissing,
                () -> "READONLY This node has handed over the lead, and the command did not run.");
        restrictions.add(
                Restrictions.Kind.READ_ONLY,
                () -> roles.leader() == null,
                () -> "READONLY You can't write against a read only replica.");
        restrictions.add(
                Restrictions.Kind.STALE,
                () -> isFit() && !roles.isInStep() && Boolean.FALSE.equals(servesStale.get()),
                () -> "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.");
        restrictions.add(Restrictions.Kind.LOADING, () -> !isFit(), () -> "LOADING " + whyUnfit());
    }

    private boolean isFit() {
        return roles.fitness() == Fitness.FIT;
    }

    private String whyUnfit() {
        Optional<String> obstacle = roles.following().obstacle();
        if (roles.fitness() == Fitness.CANNOT_APPLY) {
            return "Ebb serves nothing, as " + obstacle.orElseThrow();
        }
        return "Ebb has yet to catch up with a leader of its consensus group"
                + obstacle.map(reason -> ": " + reason).orElse("");
    }
}
