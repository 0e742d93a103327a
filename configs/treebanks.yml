# The treebanks that `spacy project run multilingual` trains one network on. Each name becomes a
# pipeline, and its part before any underscore is spaCy's code for the language. A helper is learned
# from, but gets no pipeline. A treebank may name its own `release`.

cs: {treebank: Czech-CAC, licence: CC-BY-SA-4.0}
da: {treebank: Danish-DDT, licence: CC-BY-SA-4.0}
de: {treebank: German-GSD, licence: CC-BY-SA-4.0}
el: {treebank: Greek-GUD, licence: CC-BY-SA-4.0}
en: {treebank: English-EWT, licence: CC-BY-SA-4.0, helper: true}
es: {treebank: Spanish-GSD, licence: CC-BY-SA-4.0}
fa: {treebank: Persian-PerDT, licence: CC-BY-SA-4.0}
fi: {treebank: Finnish-TDT, licence: CC-BY-SA-4.0}
fr: {treebank: French-GSD, licence: CC-BY-SA-4.0}
he: {treebank: Hebrew-IAHLTwiki, licence: CC-BY-SA-4.0}
id: {treebank: Indonesian-GSD, licence: CC-BY-SA-4.0, release: r2.15}
it: {treebank: Italian-MarkIT, licence: CC-BY-4.0}
ja: {treebank: Japanese-GSD, licence: CC-BY-SA-4.0, release: r2.9}
ko: {treebank: Korean-GSD, licence: CC-BY-SA-4.0, release: r2.10}
lt: {treebank: Lithuanian-ALKSNIS, licence: CC-BY-SA-4.0}
lv: {treebank: Latvian-LVTB, licence: CC-BY-SA-4.0, release: r2.5}
nb: {treebank: Norwegian-Bokmaal, licence: CC-BY-SA-4.0}
nl: {treebank: Dutch-Alpino, licence: CC-BY-SA-4.0}
pt: {treebank: Portuguese-Bosque, licence: CC-BY-SA-4.0}
ro: {treebank: Romanian-RRT, licence: CC-BY-SA-4.0}
ru: {treebank: Russian-GSD, licence: CC-BY-SA-4.0}
sk: {treebank: Slovak-SNK, licence: CC-BY-SA-4.0}
sv: {treebank: Swedish-Talbanken, licence: CC-BY-SA-4.0}
tr: {treebank: Turkish-BOUN, licence: CC-BY-SA-4.0}
tr_kenet: {treebank: Turkish-Kenet, licence: CC-BY-SA-4.0, helper: true}
uk: {treebank: Ukrainian-ParlaMint, licence: CC-BY-SA-4.0, release: r2.15}
vi: {treebank: Vietnamese-VTB, licence: CC-BY-SA-4.0}
zh: {treebank: Chinese-GSDSimp, licence: CC-BY-SA-4.0, release: r2.12}
