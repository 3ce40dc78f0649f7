-- One row per group, kind and outcome of the planned items.
select "group", kind, if(is_scored, 'scored', 'unscored: ' || cause) as outcome, count(*) as total
from rulings
group by all
