-- The requests, graders or items that pass one check of blindness. It is a census, so it has no interval.
-- interval: none
-- undefined: the package lacks the digests, wrappers or items that this check needs
with checks as (
    select unnest([
        'sealed_request', 'own_request', 'wrapper', 'one_item', 'neutral_wrapper', 'neutral_id', 'quote_in_paper'
    ]) as "check"
)
select "check", count(*) filter (passed) as numerator, count(passed) as denominator
from checks
left join blindness_checks using ("check")
group by "check"
