title: Train spacy_arcparse on a UD treebank
description: >
  Variables are set on the command line, as in
  `spacy project run all . --vars.treebank French-Sequoia --vars.lang fr`.

vars:
  treebank: English-EWT
  lang: en
  release: r2.16
  # A git repository whose tags are releases, or a folder with the release's .conllu files.
  source: https://github.com/UniversalDependencies/UD_${vars.treebank}
  config: fast
  gpu: -1
  # More arguments for `spacy train`. On the command line they need a leading space, as in
  # --vars.overrides " --vars.wordpieces google-bert/bert-base-cased".
  overrides: ""
  package_name: arcparse
  package_version: 0.1.0
  data: assets/${vars.treebank}-${vars.release}
  run: ${vars.treebank}-${vars.release}/${vars.config}
  # For `compare`: names under configs/, and seeds, with commas between them.
  systems: comparison/loc,comparison/crf2o,comparison/arcs-0,comparison/arcs-1,comparison/arcs-2
  seeds: "0,1,2"
  # For `study`: a name in configs/studies.yml, and more arguments for benchmarks/studies.py. It
  # takes its treebanks from `sources`, which may here be several folders with commas between.
  study: arc-vectors
  study_options: ""
  # For `distill`: a pipeline, a folder of plain text, and more arguments for `arcparse distill`.
  teacher: training/${vars.treebank}-${vars.release}/transformer/model-best
  text: assets/text
  student: ${vars.treebank}-${vars.release}/student
  distill_options: ""
  # For `adapt`: your CoNLL-U, and more arguments for `arcparse adapt`, such as " --model DIR".
  own_train: assets/own/train.conllu
  own_test: assets/own/test.conllu
  adapt_options: ""
  # For `multilingual`: a list of treebanks, and where their repositories are, or a folder of them
  # such as UD's unpacked release.
  treebanks: configs/treebanks.yml
  sources: https://github.com/UniversalDependencies
  mixture: assets/treebanks
  network: training/multilingual
  # For the workflows that train the shipped pipelines on. `text` then has a subfolder for each
  # language, with a paragraph a line. `everyday` are folders of dev sets, with spaces between.
  european: cs da de es fr it nb nl pt ro ru sk sv uk
  germanic: de nl sv da nb
  romance: es fr it pt ro
  slavic: ru uk cs sk
  everyday: assets/everyday
  mixed_precision: false
  family_options: >-
    --treebank assets/european --input-format paragraphs ${vars.distill_options}
    --vars.mixed_precision ${vars.mixed_precision}
    --training.max_epochs 0 --training.max_steps 800 --training.eval_frequency 400
    --training.optimizer.learn_rate 0.0008 --training.optimizer.groups.hidden.learn_rate 0.0012
    --training.optimizer.averaging_start 0.5

directories: [assets, metrics, packages, training]

workflows:
  all: [assets, train, calibrate, evaluate, package]
  distill: [student, evaluate-student]
  adapt: [train-further, ship-adapted]
  multilingual: [assets-many, train-many, specialize, evaluate-many]
  # Each of these trains shipped pipelines on from their weights, and puts them in the package.
  english: [assets, train-english, ship-english]
  european: [assets-european, train-european, ship-european]
  germanic: [assets-european, train-germanic, ship-germanic]
  romance: [assets-european, train-romance, ship-romance]
  slavic: [assets-european, train-slavic, ship-slavic]

# No command lists outputs: spaCy would then skip it even after the code has changed.
commands:
  - name: assets
    help: Fetch the treebank, unless it is there
    script:
      - &fetch python scripts/fetch.py "${vars.source}" ${vars.release} ${vars.treebank} ${vars.lang} ${vars.data}

  - name: train
    help: Train a pipeline
    script:
      - *fetch
      - >-
        python -m spacy train configs/${vars.config}.cfg --output training/${vars.run}
        --paths.train ${vars.data}/train.conllu --paths.dev ${vars.data}/dev.conllu
        --nlp.lang ${vars.lang} --gpu-id ${vars.gpu} ${vars.overrides}
      - python -m spacy_arcparse export training/${vars.run}/model-best training/${vars.run}/model-last

  - name: calibrate
    help: Calibrate its confidences on the dev split
    script:
      - python -m spacy_arcparse calibrate training/${vars.run}/model-best ${vars.data}/dev.conllu

  - name: evaluate
    help: Score it on the test split, from gold words and from raw text
    script:
      - python benchmarks/accuracy.py training/${vars.run}/model-best ${vars.data}/test.conllu --output metrics/${vars.run}

  - name: package
    help: Build its wheel in packages/
    script:
      - >-
        python -m spacy package training/${vars.run}/model-best packages --force --build wheel
        --name ${vars.package_name} --version ${vars.package_version}

  - name: compare
    help: Train several configs over several seeds and print one table; a rerun resumes
    script:
      - *fetch
      - >-
        python benchmarks/compare.py ${vars.data} training/${vars.treebank}-${vars.release}
        --systems ${vars.systems} --seeds ${vars.seeds}
        --nlp.lang ${vars.lang} --gpu-id ${vars.gpu} ${vars.overrides}

  - name: study
    help: Train a paper's systems on its languages and print its table; a rerun skips finished runs
    script:
      - >-
        python benchmarks/studies.py ${vars.study} --sources "${vars.sources}" --gpu-id ${vars.gpu}
        ${vars.study_options}
      - python benchmarks/study_tables.py ${vars.study} metrics/studies.csv

  - name: student
    help: Teach a fast pipeline with the teacher's parses of the text; a rerun resumes
    script:
      - *fetch
      - >-
        python -m spacy_arcparse distill ${vars.text} training/${vars.student} --model ${vars.teacher}
        --treebank ${vars.data} ${vars.distill_options}

  - name: evaluate-student
    help: Score the student on the test split
    script:
      - python benchmarks/accuracy.py training/${vars.student}/${vars.lang} ${vars.data}/test.conllu --output metrics/${vars.student}

  - name: train-further
    help: Train the bundled pipeline further on your own sentences
    script:
      - >-
        python -m spacy_arcparse adapt "${vars.own_train}" training/adapted --force
        --gpu-id ${vars.gpu} ${vars.adapt_options}

  - name: ship-adapted
    help: Score the adapted pipeline on your test sentences, and build its wheel
    script:
      - python benchmarks/accuracy.py training/adapted "${vars.own_test}" --output metrics/adapted
      - >-
        python -m spacy package training/adapted packages --force --build wheel
        --name ${vars.package_name}_adapted --version ${vars.package_version}

  - name: assets-many
    help: Fetch the treebanks of the list, unless they are there
    script:
      - python scripts/fetch_list.py "${vars.treebanks}" "${vars.sources}" ${vars.release} ${vars.mixture}

  - name: train-many
    help: Train one network on them all; a rerun resumes
    script:
      - >-
        python -m spacy_arcparse train configs/multilingual.cfg --output ${vars.network}
        --paths.train ${vars.mixture} --paths.dev ${vars.mixture} --gpu-id ${vars.gpu} ${vars.overrides}

  - name: specialize
    help: Make each treebank's pipeline from that network, and xx
    script:
      - python -m spacy_arcparse specialize ${vars.network}/model-last ${vars.mixture} ${vars.network}/pipelines --force

  - name: evaluate-many
    help: Score each on its test split, by the official scorer of the [dev] extra
    script:
      - python benchmarks/languages.py ${vars.mixture} --pipelines ${vars.network}/pipelines --output metrics/multilingual

  - name: train-english
    help: Train `en` and its clearnlp_labels on, with the parses of en_accurate; a rerun resumes
    script:
      - python -m spacy_arcparse convert assets/everyday/en-train.conllu ${vars.data}/train-everyday.conllu
      - python scripts/bare_clauses.py ${vars.text}/en/bare-clauses.txt
      - python scripts/teach.py ${vars.text}/en
      - >-
        python -m spacy_arcparse distill ${vars.text}/en training/english --parsed --config configs/en.cfg
        --model en_accurate --treebank ${vars.data} --start-from en --epochs 1
        --vars.mixed_precision ${vars.mixed_precision} ${vars.distill_options}

  - name: ship-english
    help: Compress, calibrate and score `en`, and put it in the package
    script:
      - python scripts/bundle_clearnlp.py training/english/en en --rest training/english/rest
      - python -m spacy_arcparse compress --force training/english/rest training/english/final
      - python -m spacy_arcparse calibrate training/english/final ${vars.data}/dev.conllu
      - python benchmarks/accuracy.py training/english/final ${vars.data}/test.conllu --output metrics/english
      - python scripts/bundle_english.py training/english/final

  - name: assets-european
    help: Fetch the treebanks of the languages that have a fast pipeline, and add the everyday ones
    script:
      - python scripts/fetch_list.py "${vars.treebanks}" "${vars.sources}" ${vars.release} assets/european --only ${vars.european} en

  - name: train-european
    help: Train the accurate network of those languages on, with its adapters frozen; a rerun resumes
    script:
      - >-
        python -m spacy_arcparse train configs/multilingual.cfg --output training/european
        --start-from cs_accurate da_accurate de_accurate es_accurate fr_accurate it_accurate nb_accurate
        nl_accurate pt_accurate ro_accurate ru_accurate sk_accurate sv_accurate uk_accurate
        --paths.train assets/european --paths.dev assets/european --gpu-id ${vars.gpu}
        --vars.adapters_from spacy_arcparse/pretrained/multilingual/xx
        --vars.mixed_precision ${vars.mixed_precision}
        --corpora.train.universal_share 0 --corpora.train.variants 0.1 --training.batcher.words 600
        --training.max_steps 1700 --training.eval_frequency 850 --training.optimizer.learn_rate 0.0006
        --training.optimizer.groups.refinement.learn_rate 0.0006 --training.optimizer.averaging_start 0.6
      - >-
        python -m spacy_arcparse specialize training/european/model-last assets/european
        training/european/pipelines --force --only ${vars.european}

  - name: ship-european
    help: Score those pipelines, and put them in the package
    script:
      - python benchmarks/languages.py assets/european --pipelines training/european/pipelines --output metrics/european
      - python benchmarks/everyday.py ${vars.everyday} --pipelines training/european/pipelines --output metrics/european
      - python scripts/bundle.py training/european/pipelines assets/european metrics/european --network european
      - &tables python benchmarks/language_table.py

  - name: train-germanic
    help: Train the fast Germanic network on, with the parses of its teachers; a rerun resumes
    script:
      - >-
        python -m spacy_arcparse distill ${vars.text} training/germanic --start-from ${vars.germanic}
        --model de_accurate nl_accurate sv_accurate da_accurate nb_accurate ${vars.family_options}

  - name: ship-germanic
    help: Score its pipelines, and put them in the package
    script:
      - python benchmarks/languages.py assets/european --pipelines training/germanic --output metrics/germanic --only ${vars.germanic}
      - python benchmarks/everyday.py ${vars.everyday} --pipelines training/germanic --output metrics/germanic
      - python scripts/bundle.py training/germanic assets/european metrics/germanic --fast --network germanic
      - *tables

  - name: train-romance
    help: Train the fast Romance network on, with the parses of its teachers; a rerun resumes
    script:
      - >-
        python -m spacy_arcparse distill ${vars.text} training/romance --start-from ${vars.romance}
        --model es_accurate fr_accurate it_accurate pt_accurate ro_accurate ${vars.family_options}

  - name: ship-romance
    help: Score its pipelines, and put them in the package
    script:
      - python benchmarks/languages.py assets/european --pipelines training/romance --output metrics/romance --only ${vars.romance}
      - python benchmarks/everyday.py ${vars.everyday} --pipelines training/romance --output metrics/romance
      - python scripts/bundle.py training/romance assets/european metrics/romance --fast --network romance
      - *tables

  - name: train-slavic
    help: Train the fast Slavic network on, with the parses of its teachers; a rerun resumes
    script:
      - >-
        python -m spacy_arcparse distill ${vars.text} training/slavic --start-from ${vars.slavic}
        --model ru_accurate uk_accurate cs_accurate sk_accurate ${vars.family_options}

  - name: ship-slavic
    help: Score its pipelines, and put them in the package
    script:
      - python benchmarks/languages.py assets/european --pipelines training/slavic --output metrics/slavic --only ${vars.slavic}
      - python benchmarks/everyday.py ${vars.everyday} --pipelines training/slavic --output metrics/slavic
      - python scripts/bundle.py training/slavic assets/european metrics/slavic --fast --network slavic
      - *tables
