-- The sets in which every call answered.
-- unit: count
select cut, sum(if(answered = sent, total, 0)) as value from set_patterns group by cut
