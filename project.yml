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
  # For `distill`: a pipeline, a folder of plain text, and the folder or file of its parses.
  teacher: training/${vars.treebank}-${vars.release}/transformer/model-best
  text: assets/text
  parses: assets/parses-${vars.lang}
  student: ${vars.treebank}-${vars.release}/student
  student_epochs: 13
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

directories: [assets, metrics, packages, training]

workflows:
  all: [assets, train, calibrate, evaluate, package]
  distill: [teach, student, ship-student]
  adapt: [train-further, ship-adapted]
  multilingual: [assets-many, train-many, specialize, evaluate-many]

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

  - name: teach
    help: Let the teacher parse the text; a rerun skips the files that are up to date
    script:
      - >-
        python -m spacy_arcparse parse-corpus ${vars.text} ${vars.parses} --model ${vars.teacher}
        --input-format text

  - name: student
    help: Train the fast pipeline on the treebank and the teacher's parses; a rerun resumes
    script:
      - *fetch
      - >-
        python -m spacy_arcparse train configs/fast.cfg --output training/${vars.student}
        --parses ${vars.parses} --held-out ${vars.data}/test.conllu --gpu-id ${vars.gpu}
        --paths.train ${vars.data}/train.conllu --paths.dev ${vars.data}/dev.conllu
        --nlp.lang ${vars.lang} --training.max_epochs ${vars.student_epochs}
        --training.batcher.words 900 --training.eval_frequency 1000
        --components.tok2vec.model.dropout 0.1 ${vars.overrides}

  - name: ship-student
    help: Compress, calibrate and score the student
    script:
      - python -m spacy_arcparse compress --force training/${vars.student}/model-best training/${vars.student}/model-small
      - python -m spacy_arcparse calibrate training/${vars.student}/model-small ${vars.data}/dev.conllu
      - python benchmarks/accuracy.py training/${vars.student}/model-small ${vars.data}/test.conllu --output metrics/${vars.student}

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
