-- An aggregation of lm-evaluation-harness other than the mean. Its median is the upper of the two middle scores.
with totals as (
    select
        system,
        task,
        scorer,
        list(score order by score) as sorted,
        fsum(score order by score) as total,
        sum({length}::double order by score, item) as length
    from scores
    where score is not null
    group by system, task, scorer
)
select
    system,
    task,
    scorer,
    aggregation,
    case aggregation
        when 'median' then sorted[len(sorted) // 2 + 1]
        when 'perplexity' then exp(-total / len(sorted))
        when 'weighted_perplexity' then exp(-total / length)
        when 'bits_per_byte' then -total / length / ln(2)
    end as value
from totals
join (
    values
{aggregations}
) as aggregations(scorer, aggregation) using (scorer)
