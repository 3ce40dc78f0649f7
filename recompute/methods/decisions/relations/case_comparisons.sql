-- One row per ordered pair of models: of the cases that both answered, those that only one has jointly right.
select
    one.model,
    other.model as versus,
    count_if(one.is_right and not other.is_right) as wins,
    count_if(other.is_right and not one.is_right) as losses
from case_scores as one
join case_scores as other using (level, "case")
where level = 'joint' and one.model <> other.model
group by one.model, other.model
