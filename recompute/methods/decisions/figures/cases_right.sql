-- Cases in which every received repeat is right at that level, of the cases with a received repeat.
-- The case is the unit of the sample, and the interval is Clopper-Pearson.
select model, level, count_if(is_right) as numerator, count(*) as denominator from case_scores group by model, level
