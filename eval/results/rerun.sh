#!/bin/sh
# Remakes the tables in this folder. docs/evaluation.md says where to get the data.
#
#   eval/results/rerun.sh retrieval [DATA_FOLDER]
#   eval/results/rerun.sh rag [MODEL]
#   eval/results/rerun.sh module    # prints the table in docs/training.md
#
# Whole runs, with their per-query rows and quoted text, stay in runs/. Only summaries are copied here.
set -eu
cd "$(dirname "$0")/../.."

table() {
    name=$1
    shift
    "$@" --out "runs/$name"
    cp "runs/$name/report.md" "eval/results/$name.md"
}

variant() {
    out=runs/module/$1
    mkdir -p "$out"
    printf "$2\n" >"$out/settings.toml"
    temps-rag train "$out" --recipe short --settings "$out/settings.toml" >/dev/null
    echo "$1 $(tail -n 1 "$out/validation.jsonl")"
}

case ${1:-} in
retrieval)
    data=${2:-../shared/data}
    table timeqa temps-rag eval timeqa --retriever bm25 minilm mpnet e5-base-v2 --arms all --sweep minilm
    cp runs/timeqa/alpha.png eval/results/timeqa-alpha.png
    table timeqa-mid-span temps-rag eval timeqa-mid-span --retriever minilm e5-base-v2 \
        --arms rules temps calendar combined
    table tempreason-l2 temps-rag eval tempreason --retriever bm25 --data "$data/tempreason/l2.jsonl"
    table tempreason-l3 temps-rag eval tempreason --retriever bm25 --data "$data/tempreason/l3.jsonl"
    table longmemeval temps-rag eval longmemeval --retriever bm25 --data "$data/longmemeval/s_user_turns.jsonl.gz"
    table prose python eval/prose_set.py "$data/prose"
    ;;
rag)
    model=${2:-HuggingFaceTB/SmolLM2-1.7B-Instruct}
    table "rag-${model##*/}" python eval/run_rag.py --serve transformers --serve-flags="--dtype bfloat16" \
        --llm-url http://127.0.0.1:18432/v1 --model "$model" --arms retriever combined \
        --limit 150 --max-tokens 12 --concurrency 1
    cp "runs/$name/report.json" "eval/results/$name.json"
    ;;
module)
    for seed in 1 2 3; do variant "seed-$seed" "seed = $seed"; done
    variant cosent 'loss = "cosent"'
    variant no-near-misses 'near_negatives = 0\nrandom_negatives = 2'
    variant paper-labels 'labels = "paper"'
    variant adamw 'optimizer = "adamw"\nlearning_rate = 1e-3'
    variant no-digits '[model]\nspells_numbers = false'
    variant free-gaussian '[model]\ndimensions = 32'
    ;;
*)
    echo "usage: $0 retrieval [DATA_FOLDER] | rag [MODEL] | module" >&2
    exit 2
    ;;
esac
