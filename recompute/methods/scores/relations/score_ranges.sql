-- One row per system, task and scorer, with its lowest and highest score. Coarse scores are small whole numbers, halves
-- and the like, which give one sum in any order.
-- stored: true
-- narrowed: never
select
    system,
    task,
    scorer,
    min(score) as lowest,
    max(score) as highest,
    bool_and(abs(score) <= 1024 and score * 1024 = trunc(score * 1024)) as is_coarse
from weighted_scores
group by system, task, scorer
