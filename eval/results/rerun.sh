#!/bin/sh
# Remakes tables in this folder. Name each as its file is named, without .md:
#
#   DATA=FOLDER eval/results/rerun.sh timeqa-minilm speed
#
# docs/evaluation.md says what DATA holds. Whole runs, with their per-query rows and quoted text, stay in runs/.
set -eu
cd "$(dirname "$0")/../.."
data=${DATA:-../shared/data}
export OMP_NUM_THREADS="${OMP_NUM_THREADS:-1}"

# For a command that writes a report.
report() {
    "$@" --out "runs/$name"
    cp "runs/$name/report.md" "eval/results/$name.md"
}

# For a command that prints its tables.
printed() {
    tables=$("$@")
    processor=$(sed -n 's/^model name.*: //p' /proc/cpuinfo | head -n 1)
    if grep -q vnni /proc/cpuinfo; then processor="$processor with VNNI"; else processor="$processor without VNNI"; fi
    printf '`OMP_NUM_THREADS=%s %s`, on %s.\n\n%s\n' "$OMP_NUM_THREADS" "$*" "$processor" "$tables" \
        >"eval/results/$name.md"
}

# For tables that stand in docs/performance.md, between two comments that name them.
in_manual() {
    printed "$@"
    echo >>"eval/results/$name.md"
    sed -e "/<!-- $name -->/,/<!-- end -->/{/<!--/!d;}" docs/performance.md |
        sed -e "/<!-- $name -->/r eval/results/$name.md" >"eval/results/$name.page"
    mv "eval/results/$name.page" docs/performance.md
    rm "eval/results/$name.md"
}

for name in "${@:?name the tables to remake}"; do
    case $name in
    fit) python eval/fit_weights.py --data "$data" ;;
    sets) python eval/score_sets.py --data "$data" ;;
    timeqa-*)
        report temps-rag eval timeqa --data "$data/timeqa" --retriever "${name#timeqa-}" \
            --arms rules temps time-alone calendar combined
        ;;
    records) printed python eval/records_set.py "$data/records" ;;
    chart) python eval/draw_chart.py ;;
    prose) report python eval/prose_set.py "$data/prose" ;;
    rag-vllm)
        report python eval/run_rag.py --serve vllm --model HuggingFaceTB/SmolLM2-1.7B-Instruct \
            --serve-flags=--enforce-eager --data "$data/timeqa" \
            --retriever minilm --arms retriever combined --limit 100 --max-tokens 16 --timeout 900
        ;;
    rag-dates)
        python eval/release_set.py "$data/prose/rust_blog.jsonl.gz" runs/releases
        report python eval/run_rag.py --in-process --model google/flan-t5-base --data-set beir \
            --data runs/releases --retriever minilm --pool-size 200 --top-k 3 \
            --arms retriever combined show-dates --limit 120 --max-tokens 12
        ;;
    documents) report python eval/documents_set.py "$data/documents" ;;
    stamper) printed python eval/bench_stamper.py "$data/documents" --chunks 10000 100000 ;;
    stamper-million)
        printed python eval/bench_stamper.py "$data/documents" --frameworks langchain --shapes many --chunks 1000000
        ;;
    reach) printed python eval/bench_reach.py ;;
    speed) in_manual python eval/bench_speed.py --data "$data/timeqa" ;;
    load-*) in_manual python eval/bench_load.py "${name#load-}" ;;
    index-quality) printed python eval/bench_index.py quality --data "$data/timeqa" ;;
    index-*) printed python eval/bench_index.py scale --kind "${name#index-}" ;;
    module) printed python eval/compare_recipes.py ;;
    *)
        echo "$0: no table is named $name" >&2
        exit 2
        ;;
    esac
done
