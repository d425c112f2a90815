# The data file's path is relative to the plan's folder.
task: capitals
dataset_path: json
dataset_kwargs: {data_files: {test: tasks/capitals.jsonl}}
test_split: test
output_type: multiple_choice
doc_to_text: "The capital of {{country}} is"
doc_to_choice: choices
doc_to_target: "{{choices.index(capital)}}"
metric_list: [{metric: acc, aggregation: mean, higher_is_better: true}]
metadata: {version: 1}
