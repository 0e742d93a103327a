# The papers' systems, each by how it differs from those that it is `like`. A name with a slash is
# a config file, which `python configs/build.py` writes. The other names are parts.

any system:
  paths: {train: null, dev: null, vectors: null}
  system: {seed: 0, gpu_allocator: pytorch}
  nlp: {lang: en, batch_size: 128}
  corpora:
    train: {"@readers": spacy_arcparse.ConlluCorpus.v1, path: "${paths.train}", gold_sentences: true}
    dev: {"@readers": spacy_arcparse.ConlluCorpus.v1, path: "${paths.dev}", gold_sentences: true}
  training:
    seed: ${system.seed}
    gpu_allocator: ${system.gpu_allocator}
    dropout: 0.0
    max_steps: 0
  initialize:
    vectors: ${paths.vectors}
    before_init: {"@callbacks": spacy_arcparse.fit_to_treebank.v1}

our optimizer:
  training:
    patience: 0
    batcher: {"@batchers": spacy_arcparse.batch_by_length.v1}
    optimizer: {"@optimizers": spacy_arcparse.AdamW.v1, total_steps: "${training.max_steps}"}

a parser:
  like: [any system, our optimizer]
  nlp.pipeline: [arc_parser]
  components.arc_parser: {factory: arc_parser, decoder: eisner}
  training.score_weights: {dep_uas: 0.0, dep_las: 1.0, sents_f: null}

on UD with gold UPOS:
  components.arc_parser.pseudo_projective: true
  corpora: {train.gold_upos: true, dev.gold_upos: true}

# The arc-vector paper.

the paper's training:
  like: [a parser]
  components.arc_parser.model.tok2vec:
    "@architectures": spacy_arcparse.TransformerEncoder.v1
    mean_of_layers: 4
  training: {max_epochs: 10, batcher.words: 5000}
  training.optimizer:
    # The paper gives one rate. That is the encoder's; the layers above it get 20 times as much, as
    # is usual for this family of parsers. It gives no betas or clipping either: these are ours.
    learn_rate: 0.00074
    averaging_rate: 0.000074
    groups.pretrained:
      pattern: ^(embeddings|encoder)[.]
      learn_rate: 0.000037
      averaging_rate: 0.0000037
    # Of ten epochs: one of warm-up, and averaging from the fifth on.
    warmup: 0.1
    averaging_start: 0.4
    final_share: 1.0 # the paper names no decay
    beta2: 0.999
    weight_decay: 0.0
    grad_clip: 5.0

its Table 2:
  like: [the paper's training, on UD with gold UPOS]
  components.arc_parser.model:
    # The paper reads gold UPOS and does not say how: we add an embedding to each word vector.
    upos_width: 32
    tok2vec.name: FacebookAI/xlm-roberta-large
  training.eval_frequency: 50

its arc vectors:
  components.arc_parser.filter_loss: false
  components.arc_parser.model:
    "@architectures": spacy_arcparse.ArcVectors.v1
    projection_width: 144
    arc_width: 144
    diagonal: false
    kept_heads: 10
    layers: 0
    attention_heads: 9
    dropout: 0.1
    projection_dropout: 0.1
    distances: false
    score_all: true

# The filter only chooses what is refined, so it is trained only where there is refinement.
its filter:
  components.arc_parser.model: {gumbel_noise: true, straight_through: true}

its refinement:
  like: [its filter]
  components.arc_parser.model.layers: 1
  training.optimizer.groups.refinement:
    {pattern: refinement, learn_rate: 0.003, averaging_rate: 0.00006, warmup: 0.3}

papers/arcs-0: # 3.3 million parameters
  like: [its Table 2, its arc vectors]

papers/arcs-1: # 3.5 million
  like: [papers/arcs-0, its refinement]

papers/arcs-0-large: # 50 million
  like: [papers/arcs-0]
  components.arc_parser.model:
    {projection_width: 500, arc_width: 192, attention_heads: 12, projection_dropout: 0.33}

papers/arcs-2: # 50 million
  like: [papers/arcs-0-large, its refinement]
  components.arc_parser.model.layers: 2

papers/loc: # the biaffine baseline; 3.8 million
  like: [its Table 2]
  components.arc_parser.model:
    {"@architectures": spacy_arcparse.LOC.v1, arc_width: 900, label_width: 140, dropout: 0.33}
  training.optimizer:
    learn_rate: 0.000166
    averaging_rate: 0.0001
    groups.pretrained: {learn_rate: 0.0000083, averaging_rate: 0.000005}

# The second-order baseline. The paper keeps the sizes of Zhang et al. (2020) without stating them:
# these come to 3.2 million parameters, where it has 3.5.
papers/crf2o:
  like: [papers/loc]
  components.arc_parser.model:
    {"@architectures": spacy_arcparse.CRF2O.v1, arc_width: 500, label_width: 100, sibling_width: 100}

# Its Table 1: the Penn Treebank in CoNLL-X, with no tags, and punctuation left out of the score.
papers/ptb:
  like: [the paper's training, its arc vectors, its refinement]
  components.arc_parser:
    noun_chunks: false
    scorer: {"@scorers": spacy_arcparse.tree_scorer.v1, punctuation: false}
    model.tok2vec.name: FacebookAI/roberta-large
  corpora: {train.conllx: true, dev.conllx: true}
  training.eval_frequency: 200

# The splitting paper.

a labeller with no parser:
  like: [any system]
  # The paper took its sentences from UDPipe. By itself, the pipe would cut at punctuation.
  nlp.pipeline: [senter, eud_tree_splitter]
  components.senter:
    factory: senter
    model:
      "@architectures": spacy.Tagger.v2
      tok2vec:
        "@architectures": spacy.HashEmbedCNN.v2
        pretrained_vectors: null
        width: 64
        depth: 3
        embed_size: 4000
        window_size: 1
        maxout_pieces: 2
        subword_features: true
  corpora.train.max_sentences: 4
  training.score_weights: {sents_f: null, sents_p: null, sents_r: null}
  components.eud_tree_splitter:
    factory: eud_tree_splitter
    split: paper
    model.@architectures: spacy_arcparse.FourTreeLabeller.v1

four separate labellers:
  like: [a labeller with no parser]
  components.eud_tree_splitter.model:
    separate: true
    tok2vec: {"@architectures": spacy_arcparse.CharWordEncoder.v1, copies: 4}

# With its Table 2. It read the first 50,000 fastText vectors: make them with
# `spacy init vectors --truncate 50000`, and set paths.vectors. Without them, vectors are learned.
papers/splitting:
  like: [four separate labellers]
  components.eud_tree_splitter.model:
    width: 500 # the table gives one MLP layer and no width
    dropout: 0.33
    # We read the table's 500 as one direction.
    tok2vec: {width: 1000, depth: 3, word_width: 300, char_width: 100, dropout: 0.33}
  training:
    max_epochs: 200
    # An epoch of English-EWT, and the table's patience of ten.
    eval_frequency: 400
    patience: 4000
    # Of Docs, which make about the table's 32 sentences.
    batcher: {"@batchers": spacy.batch_by_sequence.v1, size: 16, get_length: null}
    optimizer:
      "@optimizers": Adam.v1
      # The table's "momentum" and "L2 norm" of 0.9 can only be Adam's two betas: a weight penalty
      # of that size would stop all learning.
      beta1: 0.9
      beta2: 0.9
      L2: 0.0
      eps: 1.0e-12
      grad_clip: 5.0
      use_averages: false
      # The table's 0.02 is ten times the usual rate for Adam with these settings, and we take it
      # for a misprint. The factor is its annealing, 0.75 in 5,000 steps.
      learn_rate: {"@schedules": compounding.v1, start: 0.002, stop: 0.0, compound: 0.99994247}

# The same systems at a size for a CPU.

a short run:
  like: [our optimizer]
  training: {max_epochs: 6, eval_frequency: 3000, batcher.words: 450}
  training.optimizer: {final_share: 0.05, averaging_start: 0.85}

a small parser:
  like: [a parser, on UD with gold UPOS, a short run]
  components.arc_parser.model.tok2vec:
    {"@architectures": spacy_arcparse.FastEncoder.v1, int8: false, upos: true}

comparison/loc:
  like: [a small parser]
  components.arc_parser.model.@architectures: spacy_arcparse.LOC.v1

comparison/crf2o:
  like: [a small parser]
  components.arc_parser.model.@architectures: spacy_arcparse.CRF2O.v1

comparison/arcs-0:
  like: [a small parser]
  components.arc_parser.model:
    "@architectures": spacy_arcparse.ArcVectors.v1
    projection_width: 64
    diagonal: false
    projection_dropout: 0.15
    layers: 0

comparison/arcs-1:
  like: [comparison/arcs-0]
  components.arc_parser.model.layers: 1

comparison/arcs-2:
  like: [comparison/arcs-0]
  components.arc_parser.model.layers: 2

comparison/splitting:
  like: [four separate labellers, a short run]
  nlp.tokenizer: {"@tokenizers": spacy_arcparse.TreebankTokenizer.v2}
  components.eud_tree_splitter.model:
    width: 200
    dropout: 0.15
    tok2vec: {width: 200, depth: 2, word_width: 100, char_width: 50, dropout: 0.15}

# The arc-vector paper's systems on one frozen transformer, for studies.yml. All but our default have
# about half a million parameters above the encoder. The number of labels changes that.

on a frozen transformer:
  like: [a parser, on UD with gold UPOS]
  vars.transformer: FacebookAI/xlm-roberta-base
  components.arc_parser.model:
    upos_width: 32
    tok2vec: &frozen_encoder
      "@architectures": spacy_arcparse.FrozenTransformerEncoder.v1
      name: ${vars.transformer}
      layers: [4, 6, 8]
      width: 256
      depth: 1
  corpora.train.min_words: 15000
  training: {max_epochs: 10, eval_frequency: 3000, batcher.words: 450}
  training.optimizer: {learn_rate: 0.002, final_share: 0.05, averaging_start: 0.85}

frozen/loc:
  like: [on a frozen transformer]
  components.arc_parser.model:
    {"@architectures": spacy_arcparse.LOC.v1, arc_width: 256, label_width: 48}

frozen/crf2o:
  like: [on a frozen transformer]
  components.arc_parser.model:
    {"@architectures": spacy_arcparse.CRF2O.v1, arc_width: 200, label_width: 48, sibling_width: 32}

frozen/arcs-0:
  like: [on a frozen transformer, its arc vectors]
  components.arc_parser.model: {projection_width: 72, arc_width: 64, attention_heads: 4}

frozen/arcs-2:
  like: [frozen/arcs-0, its filter]
  components.arc_parser.model: {projection_width: 64, layers: 2}
  training.optimizer.groups.refinement: {pattern: refinement, warmup: 0.3}

frozen/default:
  like: [on a frozen transformer]
  components.arc_parser:
    decoder: chu_liu_edmonds
    pseudo_projective: false
    model.@architectures: spacy_arcparse.ArcVectors.v2
  training.optimizer.groups.refinement: {pattern: refinement, warmup: 0.1}

# The splitting paper's labeller, with only its encoder changed.
frozen/splitting:
  like: [a labeller with no parser, a short run]
  vars.transformer: FacebookAI/xlm-roberta-base
  nlp.tokenizer: {"@tokenizers": spacy_arcparse.TreebankTokenizer.v2}
  components.eud_tree_splitter.model:
    width: 200
    dropout: 0.15
    tok2vec: {<<: *frozen_encoder, depth: 2}
