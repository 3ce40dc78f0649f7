-- One row per check of blindness and request, grader or item that it can be made on.
with sent as (
    select item, grader, request_digest, wrapper_digest
    from padded_verdicts
    where request_digest is not null or verdict is not null
),
published as (
    select grader, wrapper from padded_graders where wrapper is not null
)
select 'sealed_request' as "check", item, grader, coalesce(sent.request_digest = sealed.request_digest, false) as passed
from sent
left join padded_sealed_requests as sealed using (item, grader)
where exists (select 1 from padded_sealed_requests)
union all
select 'own_request', item, grader, count(*) over (partition by grader, request_digest) = 1
from sent
where request_digest is not null
union all
select 'wrapper', item, grader, coalesce(wrapper_digest = sha256(wrapper), false)
from sent
left join published using (grader)
where exists (select 1 from published)
union all
select 'one_item', null, grader, list_sort(regexp_extract_all(wrapper, '⟦(\w+)⟧', 1)) = ['claim', 'paper', 'quote']
from published
union all
select 'neutral_wrapper', null, grader,
    not regexp_matches(wrapper, '(\b|\\n)(controls?|decoys?|planted|altered|tampered|doctored)\b', 'i')
from published
union all
select 'neutral_id', item, null,
    not regexp_matches(item, '(^|[^a-z])(real|control|ctrl)', 'i') and not coalesce(contains(item, kind), false)
from sealed_items
where "group" is not null
union all
select 'quote_in_paper', item, null, quote_in_paper
from sealed_items
where quote_in_paper is not null
