#!/bin/sh
# Downloads SmolLM2-135M-Instruct into a folder, and converts it to F16 and Q4_K_M GGUF files.
# It needs llama-quantize, and a Python with gguf, huggingface_hub and safetensors.
set -eu
convert=$(cd "$(dirname "$0")" && pwd)/convert.py
mkdir -p "$1"
cd "$1"
[ ! -f smollm2-q4_k_m.gguf ] || exit 0

python - <<'END'
from huggingface_hub import hf_hub_download

# The files are named, because a mirror of the hub may not list a repository's tree.
names = """config.json generation_config.json merges.txt model.safetensors special_tokens_map.json
    tokenizer.json tokenizer_config.json vocab.json"""
for name in names.split():
    hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", name, local_dir="SmolLM2-135M-Instruct")
END
python "$convert" SmolLM2-135M-Instruct smollm2-f16.gguf --type f16
llama-quantize smollm2-f16.gguf unfinished.gguf Q4_K_M >quantize.log 2>&1
mv unfinished.gguf smollm2-q4_k_m.gguf
