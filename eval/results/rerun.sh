#!/bin/sh
# Remakes the tables in this folder. docs/evaluation.md says where to get the data.
#
#   eval/results/rerun.sh retrieval [DATA_FOLDER]
#   eval/results/rerun.sh rag [MODEL]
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
*)
    echo "usage: $0 retrieval [DATA_FOLDER] | rag [MODEL]" >&2
    exit 2
    ;;
esac
