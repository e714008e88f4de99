site_name: temps-rag
site_description: Rerank any LangChain or LlamaIndex retriever by time.
site_dir: build/site
strict: true
exclude_docs: "*.py"
hooks: [docs/site_hooks.py]
watch: [temps_rag, README.md, CONTRIBUTING.md]

theme:
  name: readthedocs
  highlightjs: false

nav:
  - Start: index.md
  - Use:
      - recipes.md
      - components.md
      - your-data.md
      - documents.md
      - stores.md
      - search.md
      - temporal-index.md
      - performance.md
      - upgrading.md
  - How it works:
      - ranking.md
      - dates.md
      - languages.md
      - glossary.md
  - Measure and train:
      - results.md
      - evaluation.md
      - training.md
  - API reference:
      - api/core.md
      - api/langchain.md
      - api/llama-index.md
      - api/temporal-index.md
      - api/model.md
  - Develop:
      - contributing.md
      - architecture.md

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight:
      noclasses: true
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            filters: ["!^_", "!^model_(config|post_init)$"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_labels: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            unwrap_annotated: true
