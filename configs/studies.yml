# Systems that are compared on equal terms, by `spacy project run study`.
#
# treebanks  by spaCy's code for the language; each may name its own release
# systems    a config under configs/, and what is set in it besides the study's own `set`
# input      what the test split gives the pipeline: gold `words`, or raw `text` and then gold words too
# scored     `test`, or `dev` for a study that decides something
# metric     what its table shows
# pairs      the differences that are tested: the first system less the second
# max_words  of each training split, where that is not 30,000; 0 takes all
# seeds      for the treebanks that get more than seed 0
# timed      the treebank on which speed is measured

arc-vectors:
  input: words
  scored: test
  metric: LAS
  treebanks:
    en: {name: English-EWT, release: r2.2}
    bg: {name: Bulgarian-BTB}
    ca: {name: Catalan-AnCora, release: r2.8}
    cs: {name: Czech-CAC}
    de: {name: German-GSD}
    es: {name: Spanish-AnCora, release: r2.8}
    fr: {name: French-GSD}
    it: {name: Italian-ISDT}
    nl: {name: Dutch-Alpino}
    nb: {name: Norwegian-Bokmaal}
    ro: {name: Romanian-RRT}
    ru: {name: Russian-GSD}
  systems:
    LOC: {config: frozen/loc}
    CRF2O: {config: frozen/crf2o}
    arcs-0: {config: frozen/arcs-0}
    arcs-2: {config: frozen/arcs-2}
    # The paper's objective does not teach the filter in runs of this size. This one shows what
    # refinement does when the right arcs reach it.
    arcs-2-loss: {config: frozen/arcs-2, set: {components.arc_parser.filter_loss: true}}
    default: {config: frozen/default}
    default-0: {config: frozen/default, set: {components.arc_parser.model.layers: 0}}
  pairs:
    - [arcs-0, LOC]
    - [arcs-2, arcs-0]
    - [arcs-2-loss, arcs-0]
    - [arcs-2, CRF2O]
    - [CRF2O, LOC]
    - [default, LOC]
    - [default, CRF2O]
    - [default, default-0]
  seeds: {en: [0, 1, 2]}
  timed: en

splitting:
  input: text
  scored: test
  metric: ELAS
  treebanks:
    en: {name: English-EWT, release: r2.7}
    bg: {name: Bulgarian-BTB}
    cs: {name: Czech-CAC}
    et: {name: Estonian-EWT, release: r2.10}
    fi: {name: Finnish-TDT}
    it: {name: Italian-ISDT}
    lt: {name: Lithuanian-ALKSNIS}
    lv: {name: Latvian-LVTB, release: r2.5}
    nl: {name: Dutch-Alpino}
    pl: {name: Polish-PDB}
    sk: {name: Slovak-SNK}
    sv: {name: Swedish-Talbanken}
    ta: {name: Tamil-TTB}
    uk: {name: Ukrainian-IU}
  # Both read the same tokenizer, tagger and sentence boundaries, as the paper read UDPipe's.
  set: &small
    vars.skip_invalid: true
    components.tok2vec.model.width: 256
    components.tok2vec.model.depth: 1
    corpora.train.min_words: 15000
    corpora.train.variants: 0.0
    training.max_epochs: 10
  systems:
    paper: {config: accurate, set: {components.eud_tree_splitter.split: paper}}
    full: {config: accurate}
  pairs: [[full, paper]]

# The splitting paper's own system, with no parser, on several encoders. Its full size needs a GPU.
splitting-size:
  input: text
  scored: test
  metric: ELAS
  max_words: 0
  treebanks:
    en: {name: English-EWT, release: r2.7}
  systems:
    small: {config: comparison/splitting}
    larger:
      config: comparison/splitting
      set:
        components.eud_tree_splitter.model.separate: false
        components.eud_tree_splitter.model.tok2vec.copies: 1
        components.eud_tree_splitter.model.tok2vec.width: 400
        components.eud_tree_splitter.model.tok2vec.depth: 3
        training.max_epochs: 12
    pretrained: {config: frozen/splitting}

defaults:
  input: words
  scored: dev
  metric: ELAS
  treebanks:
    en: {name: English-EWT}
  set: *small
  systems:
    default: {config: accurate}
    gold-trees: {config: accurate, set: {components.eud_tree_splitter.predicted_trees: 0.0}}
    predicted-trees: {config: accurate, set: {components.eud_tree_splitter.predicted_trees: 1.0}}
  pairs:
    - [gold-trees, default]
    - [predicted-trees, default]
  seeds: {en: [0, 1, 2]}
