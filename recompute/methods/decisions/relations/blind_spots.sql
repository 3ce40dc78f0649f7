-- One row per wrong substantive option, run through its derivation with every other Choice right.
-- stored: true
select
    "case",
    route,
    choice,
    option,
    coalesce(bool_and(earned = offered) filter (level = 'downstream'), true) as is_unseen_by_outputs,
    coalesce(bool_and(earned = offered) filter (level = 'label'), true) as is_unseen_by_label
from wrong_options
join routes using ("case")
join combination_scores using ("case", combination)
where route <> 'control'
group by "case", route, choice, option
