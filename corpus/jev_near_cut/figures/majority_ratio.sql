-- How often two majorities of five calls disagree, as a multiple of how often two single calls do.
select cut, max(value) filter (j = 5) / max(value) filter (j = 1) as value
from decided_differently_figures
where rule = 'gt'
group by cut
