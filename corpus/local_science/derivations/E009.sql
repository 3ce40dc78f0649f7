-- A laboratory's visits merge into one result, unless each is taken for a laboratory of its own.
with totals as (
    select count(*) as visits, count(distinct laboratory) as laboratories from visits
)
select
    combination,
    case "E009-Q02" when 'two_laboratories' then visits else laboratories end as compared_laboratory_results,
    visits as calibration_visits,
    -- The variance of the difference loses 2·r·u(E_L)·u(E_I), where r = u_B² / (u(E_L)·u(E_I)).
    case "E009-Q01"
        when 'shared_reference' then '2*u_B(' || standard.name || ')^2'
        when 'independent_reference' then '0'
    end as shared_covariance_term,
    null as exact_effective_replication_count
from selected, totals, standard
