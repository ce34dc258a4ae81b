"""What makes a plain pack valid. Its formulas are tried on a blank sheet."""

from ledger.dice import face_numbers
from ledger.packs.schema import at_key, require_whole_range
from ledger.packs.shared_validation import (
    require_dice,
    require_distinct,
    require_formula,
    require_formulas,
    require_name,
    require_sound_sections,
    require_test,
    under_key,
    with_counters,
)
from ledger.refusal import Refusal
from ledger.systems.plain.pack import ATTACK_KIND, CHECK_KIND, Rules
from ledger.systems.plain.sheet import XP, Sheet
from ledger.systems.plain.values import Values, values_of


def check_pack(rules: Rules) -> None:
    require_distinct("attributes, derived and skills", rules.listed_values(), "value")
    values = values_of(rules, Sheet())
    sections = {"attributes": [*rules.attributes], "derived": [*rules.derived], "skills": [*rules.skills]}
    for section, listed in sections.items():
        for name in listed:
            _check_value(rules, values, f"{section}.{name}", name)
    require_formulas("counters", rules.counters, values)
    _check_rolls(rules)
    _check_modifiers(rules, values)
    _check_sheet(rules, values)
    _check_conditions(rules)
    require_sound_sections(rules, values, [*rules.listed_values(), *rules.rolled_counters], pools=[XP])
    if rules.fight and rules.fight.defence and not rules.creation.own_values:
        require_name("fight.defence", rules.fight.defence, rules.listed_values(), "value")
    if rules.training.cost:
        require_formula("training.cost", rules.training.cost, {"value": 1, "ranks": 1})


def _check_value(rules: Rules, values: Values, key: str, name: str) -> None:
    try:
        values.require_computable(name)
    except Refusal as refusal:
        raise at_key(key, refusal) from None
    rule = rules.rule_for(name)
    if rule and rule.clamp(rule.start) != rule.start:
        raise Refusal(f"{key}: it starts outside its limits.", "Set `start` between them.")


def _check_rolls(rules: Rules) -> None:
    check = rules.check
    shaping = {"value": 1, "mod": 1} if _uses_value(rules) else {}
    require_dice("check.dice", check.dice, shaping)
    for mode, dice in check.modes.items():
        require_dice(f"check.modes.{mode}", dice, shaping)
    if check.zero:
        require_dice("check.zero", check.zero, {})
    if check.npc:
        require_dice("check.npc", check.npc, shaping)
    for mode in check.steps:
        require_name("check.steps", mode, check.modes, "mode")
    for mode, formula in check.reads.items():
        require_name("check.reads", mode, check.modes, "mode")
        require_formula(f"check.reads.{mode}", formula, dict.fromkeys(face_numbers.BLANK, 1))
    for name, level in rules.difficulties.items():
        require_formula(f"difficulties.{name}", str(level), {"value": 1})
    for name in check.fixed:
        require_name("check.fixed", name, rules.listed_values(), "value")
    for name in (*check.uses, *check.uses.values()):
        require_name("check.uses", name, rules.listed_values(), "value")
    if check.difficulty:
        require_name("check.difficulty", check.difficulty, rules.difficulties, "difficulty")
    require_formula("check.score", check.score, {"total": 1, "target": 1, "margin": 1})
    if rules.bands:
        require_whole_range(rules.bands)
    if rules.results:
        _check_results(rules)


def _check_modifiers(rules: Rules, values: Values) -> None:
    known = with_counters({**values, "value": 1}, [*rules.counters, *rules.gauges])
    for name, modifier in rules.check.modifiers.items():
        require_formula(f"check.modifiers.{name}.mod", modifier.mod, known)
        require_test(f"check.modifiers.{name}.when", modifier.when, known)


def _uses_value(rules: Rules) -> bool:
    with under_key("check.dice"):
        is_shaped = rules.value_shapes_dice
    if is_shaped and rules.check.under:
        raise Refusal("check.dice: dice that are rolled under a value cannot use it.", "Leave out `under`.")
    return is_shaped


def _kinds(rules: Rules) -> list[str]:
    return [CHECK_KIND, ATTACK_KIND, *(section.kind for section in rules.sections.values())]


def _check_results(rules: Rules) -> None:
    if rules.bands:
        raise Refusal("results: the pack has bands too.", "Keep one. With `extends`, write `bands = false`.")
    known = dict.fromkeys(("natural", "total", "target", "margin", "value", "mod", *face_numbers.BLANK), 1)
    *earlier, last = rules.results
    for name, result in rules.results.items():
        require_test(f"results.{name}.when", result.when, known)
        require_formula(f"results.{name}.extra_damage", result.extra_damage or "0", {}, dice=True)
        for kind in result.on:
            require_name(f"results.{name}.on", kind, _kinds(rules), "kind of roll")
        if name in earlier and not (result.when or result.on):
            raise Refusal(
                f"results.{name}: it always holds, so none after it can.", "Give it a `when`, or put it last."
            )
    if rules.results[last].when or rules.results[last].on:
        raise Refusal(f"results.{last}: some rolls would have no result.", "End with one that has no `when` or `on`.")
    if not any(result.success for result in rules.results.values()):
        raise Refusal("results: none of them is a success.", "Add `success = true` to those that are.")


def _check_sheet(rules: Rules, values: Values) -> None:
    listed = rules.listed_values()
    for name, section in rules.sections.items():
        for value in section.values:
            require_name(f"sections.{name}", value, listed, "value")
    require_distinct("sections", [one for section in rules.sections.values() for one in section.values], "value")
    for alias, name in rules.aliases.items():
        require_name(f"aliases.{alias}", name, [*listed, *rules.counters], "value")
    for name, rule in (*rules.attributes.items(), *rules.skills.items()):
        if rule.each and not (rules.ranks and name in rules.skills):
            raise Refusal(f"{name}: `each` goes with a skill, and with [ranks].", "Add those, or leave it out.")
        if rule.each:
            require_formula(f"skills.{name}.each", rule.each, values)
    if rules.creation.as_on_paper and rules.creation.budget is not None:
        raise Refusal("creation: a character from paper has no budget.", "Leave out `budget` or `as_on_paper`.")


def _check_conditions(rules: Rules) -> None:
    if rules.conditions:
        require_distinct("conditions and check.modes", [*rules.conditions, *rules.check.modes], "condition")
    for name, rule in rules.conditions.items():
        key = f"conditions.{name}"
        for mode in filter(None, (rule.mode, rule.against)):
            require_name(key, mode, rules.check.modes, "mode")
        for kind in rule.on:
            require_name(f"{key}.on", kind, [*_kinds(rules), *rules.listed_values()], "kind of roll or value")
        if rule.dice:
            require_dice(f"{key}.dice", rule.dice, {})
        if rule.damage:
            require_formula(f"{key}.damage", rule.damage, {"D": 1})
