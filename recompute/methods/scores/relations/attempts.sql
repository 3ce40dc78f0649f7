-- One row per series and k for which pass@k and pass^k are given: 1 to 10, the usual larger values, the number of
-- epochs, and any that the declaration lists.
select distinct series, k::bigint as k
from series
cross join scores_settings as declared
cross join unnest(
    range(1, 11) || [16, 20, 25, 32, 50, 64, 100, 128, 200, 256, 500, 512, 1000, 1024, least(epochs, 1024)::bigint]
    || coalesce(declared.extra_k, [])::bigint[]
) as listed(k)
where can_pass and (k <= epochs or list_contains(declared.extra_k, k))
