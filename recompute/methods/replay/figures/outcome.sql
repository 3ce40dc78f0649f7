-- The outcome class, from the flip rate's interval: `detected` if it excludes 0, `ruled_out` if it starts at 0 and ends
-- under the declared floor, and otherwise `unresolved`.
-- tally: pair_tally
-- undefined: the flip rate has no interval
select
    cut,
    rule,
    case when low > 0 then 'detected' when high < floor then 'ruled_out' when high >= floor then 'unresolved' end as value
from flip_rate_figures
cross join replay_settings
where sweep is null
