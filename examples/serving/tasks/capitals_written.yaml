# The questions of capitals.yaml as a generation task, for servers that do not return a prompt's
# log-probabilities.
include: capitals.yaml
task: capitals_written
output_type: generate_until
doc_to_choice: null
doc_to_target: " {{capital}}"
target_delimiter: ""
generation_kwargs: {until: [".", ",", "\n"], max_gen_toks: 4, do_sample: false}
metric_list: [{metric: exact_match, aggregation: mean, higher_is_better: true}]
