-- The planned calls with no probability, in all and by cause.
-- unit: count
-- tally: call_tally
select null as cause, sum(if(outcome = 'answered', 0, total)) as value from call_tally
union all
select outcome[length('unanswered: ') + 1:], sum(total) from call_tally where outcome != 'answered' group by outcome
