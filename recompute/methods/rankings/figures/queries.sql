-- The number of judged queries that are in the run, or with `over=planned` of all.
-- unit: count
-- key: over received|planned = received
-- tally: query_tally
-- spelt: num_q
with counted as (
    select system, task, sum(if(is_answered or $over = 'planned', weight, 0)) as queries from query_results group by all
)

select system, task, queries as value from counted
union all
select system, null, sum(queries) from counted where (select count(distinct task) from counted) > 1 group by system
