-- One row per grader that was declared or gave a row.
select grader from padded_graders
union
select grader from padded_verdicts
