-- One row per model, level and case with a received response. The case is right if every received repeat is.
-- stored: true
select model, level, "case", bool_and(earned = offered) as is_right
from response_scores
where is_received
group by model, level, "case"
