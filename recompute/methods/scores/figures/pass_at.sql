-- pass@k: the chance that at least one of k epochs passes, averaged over the items with k or more scored epochs.
-- The epochs are drawn without replacement.
-- unit: rate
-- key: k integer, required
-- listed: select distinct k from attempts
-- spelt: pass@{k} [k={k}]; pass_at_{k} [k={k}]
-- tally: attempt_tally
-- undefined: no item has this many scored epochs
-- runs needed: k
-- family: passes
-- reference: math.comb
-- call: np.mean([1 - comb(n - c, $k) / comb(n, $k) for n, c in zip(scored, passed) if n >= $k])
with chances as (
    select
        scored,
        passed,
        list_product([greatest(scored - passed - i, 0) / (scored - i) for i in range($k)]) as none_pass,
        -- At k = 1 the subtraction could set pass@1 a last digit apart from pass^1.
        if($k = 1, passed / scored, 1 - none_pass) as any_pass
    from (select distinct scored, passed from item_means where scored >= $k)
)
select system, task, scorer, item, cluster, weight, is_repeated, any_pass as numerator, 1 as denominator
from item_means
left join chances using (scored, passed)
where can_pass
