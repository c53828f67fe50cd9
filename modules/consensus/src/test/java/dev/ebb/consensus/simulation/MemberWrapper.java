package dev.ebb.consensus.simulation;

import dev.ebb.base.settings.Directives;
import dev.ebb.consensus.Member;
import dev.ebb.server.plugin.Durability;

/** Does for each simulated process what a plug-in does that extends a group's member. */
public interface MemberWrapper {
    MemberWrapper NONE = member -> member;

    default void declare(Directives directives) {}

    Durability wrap(Member member);
}
