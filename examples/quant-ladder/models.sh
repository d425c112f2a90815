#!/bin/sh
# Makes the plan's six models in a folder. It needs what ../quant-study/models.sh needs.
set -eu
"$(dirname "$0")/../quant-study/models.sh" "$1"
cd "$1"
for type in q8_0 q6_k q5_k_m q3_k_m; do
    [ ! -f "smollm2-$type.gguf" ] || continue
    llama-quantize smollm2-f16.gguf unfinished.gguf "$type" >quantize.log 2>&1
    mv unfinished.gguf "smollm2-$type.gguf"
done
