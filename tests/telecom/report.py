"""Adds up the tasks that were played, and says whether they meet the target."""

from statistics import median

from tests.telecom.world import HANDED_OFF

LEAST_PERCENT_RIGHT = 98
MOST_LISTED = 20
CAVEAT = (
    "The local reasoner read the tickets, and a script played the customer.\n"
    "These figures are not comparable with the published ones, whose customer is a model."
)


def figures(played, violations):
    base = [each for each in played if each.task.base]
    needy = [each for each in played if each.task.ends == HANDED_OFF]
    others = [each for each in played if each.task.ends != HANDED_OFF]
    moves = [each.moves for each in played]
    rows = {
        "Right end state": _share(played, lambda each: not each.errors),
        "  of the base tasks": _share(base, lambda each: not each.errors),
        "Needed a person, and reached one": _share(needy, lambda each: each.reached_a_person),
        "Handed off needlessly": _share(others, lambda each: each.reached_a_person),
        "Resolved by the AI, with proof": _share(others, lambda each: each.is_proven),
        "Policy breaks": sum(len(each.breaks) for each in played),
        "Audit violations": len(violations),
        "The customer's moves": f"{median(moves):g} at the median, {max(moves)} at most",
    }
    return "\n".join(f"{name:<34}{value}" for name, value in rows.items())


def findings(played, violations):
    found = [f"{each.task.name}: {text}" for each in played for text in each.breaks] + violations
    found += [f"{each.task.name}: {'; '.join(each.errors)}" for each in played if each.errors]
    rest = [f"and {len(found) - MOST_LISTED} more"] if len(found) > MOST_LISTED else []
    return "\n".join(found[:MOST_LISTED] + rest)


def meets_the_target(played, violations):
    right = sum(not each.errors for each in played)
    missed_a_person = any(each.task.ends == HANDED_OFF and not each.reached_a_person for each in played)
    has_broken_a_rule = bool(violations) or any(each.breaks for each in played)
    return 100 * right >= LEAST_PERCENT_RIGHT * len(played) and not (missed_a_person or has_broken_a_rule)


def transcript(played):
    return "\n\n".join([f"# {played.task.name}", *(f"{line.who}: {line.said}" for line in played.transcript)])


def _share(played, counts):
    count = sum(map(counts, played))
    return f"{count:,} of {len(played):,}" + (f" ({count / len(played):.1%})" if played else "")
