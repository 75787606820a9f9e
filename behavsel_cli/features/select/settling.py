"""Spends the full time wherever it could change an answer, and only there."""

import math
from collections.abc import Sequence

from behavsel_cli.behaviour.bounds import Bounds, Gaps, could_join
from behavsel_cli.behaviour.ranking import Rank, rank, standing
from behavsel_cli.behaviour.typical import Typical
from behavsel_cli.features.select.evidence import Evidence
from behavsel_cli.features.select.options import SelectOptions
from behavsel_cli.model.clusters import Cluster, Flaws, Ranking


def settle_most(evidence: Evidence) -> None:
    """Until it is known what most of the programs in the running do."""
    while True:
        hopefuls, gaps = evidence.hopefuls(), evidence.gaps()
        wanted = {cluster: gaps[cluster] for cluster in hopefuls if cluster in gaps}
        if sum(it.size for it in wanted) * 2 < sum(it.size for it in hopefuls) or not wanted:
            return
        evidence.advance(wanted)


def settle_examples(evidence: Evidence) -> None:
    """Until some program is known to pass the examples, or it is known which of them each one misses."""
    cases = evidence.results.cases
    while True:
        gaps = {it: [at for at in gap if cases[at].examples] for it, gap in evidence.gaps().items()}
        wanted = {cluster: gap for cluster, gap in gaps.items() if gap}
        if not wanted or any(it.passes_examples and it not in wanted for it in evidence.clusters):
            return
        evidence.advance(wanted)


def settle_picks(evidence: Evidence, options: SelectOptions, flaws: Flaws) -> Ranking:
    """Until no unknown call could change the picks, or the agreement if that is wanted."""
    while True:
        cases = evidence.results.cases
        ranking = rank(evidence.clusters, cases, options.method, flaws)
        if wanted := _deciding_picks(evidence, ranking, options, flaws):
            evidence.advance(wanted)
        elif wanted := _deciding_agreement(evidence, ranking, options, flaws):
            evidence.advance(wanted, most_timeouts=math.inf)
        else:
            return ranking


def settle_rows(evidence: Evidence) -> None:
    """Until every program has finished or timed out, and those that may be alike have been told apart."""
    while True:
        clusters = evidence.clusters
        alike = {it: gap for it, gap in evidence.gaps().items() if any(could_join(it, o) for o in clusters)}
        if wanted := evidence.gaps(most_timeouts=1):
            evidence.advance(wanted, most_timeouts=1)
        elif alike:
            evidence.advance(alike)
        else:
            return


def _deciding_picks(evidence: Evidence, ranking: Ranking, options: SelectOptions, flaws: Flaws) -> Gaps:
    gaps, cases = evidence.gaps(), evidence.results.cases
    if not gaps:
        return {}
    picks = (ranking.selectable or ranking.rejected)[: options.budget]
    if own := {pick: gaps[pick] for pick in picks if pick in gaps}:
        return own
    bounds = Bounds(ranking, cases, gaps, flaws, options.method)
    typical = Typical(evidence.results, flaws, ranking.by_consensus)
    for pick in picks:
        if wanted := bounds.threats(pick):
            return wanted
        joiners = {it: gap for it, gap in gaps.items() if could_join(it, pick)}
        members = [index for cluster in joiners for index in cluster.members]
        plainly = options.method is Rank.SIZE or not ranking.selectable
        if members and (
            min(members) < pick.members[0] if plainly else typical.might_change(pick.members, members)
        ):
            return joiners
    return {}


def _deciding_agreement(evidence: Evidence, ranking: Ranking, options: SelectOptions, flaws: Flaws) -> Gaps:
    # With a generator, any member may be the one that bears large inputs best.
    if not ranking.selectable or (options.brief and not options.min_agreement and not options.generator):
        return {}
    best = min(ranking.selectable, key=lambda cluster: standing(cluster, flaws))
    if not ranking.agreement:  # It is still open if another may yet give a value.
        return _unknown([it for it in ranking.selectable if not (it.gives_value or it.broken)])
    joiners = [cluster for cluster in evidence.clusters if could_join(cluster, best)]
    return _unknown([best, *joiners]) if joiners else {}


def _unknown(clusters: Sequence[Cluster]) -> Gaps:
    return {cluster: cluster.unknown for cluster in clusters if cluster.unknown}
