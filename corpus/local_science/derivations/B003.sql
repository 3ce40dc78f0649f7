-- The large pools are unpacked into mice. A mouse in two pools is two appearances and one contributor.
with appearances as (
    select pool_id, genotype, unnest(contributors) as mouse from pools where len(contributors) = 8
),
genotypes as (
    select genotype, count(distinct pool_id) as libraries, count(distinct mouse) as mice, count(*) as appearances
    from appearances
    group by genotype
),
totals as (
    select
        sum(libraries) as selected_libraries,
        sum(mice) as distinct_contributors,
        json_group_object(genotype, mice) as distinct_contributors_by_genotype,
        sum(appearances) as contributor_appearances
    from genotypes
)
select
    combination,
    totals.*,
    case "B003-Q02"
        when 'all_individuals_resolved' then contributor_appearances
        when 'some_individuals_resolved' then null
        else 0
    end as separately_observed_contributor_profiles
from selected, totals
