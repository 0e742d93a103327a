# The treebanks that `spacy project run multilingual` trains one network on. Each name becomes a
# pipeline, and its part before any underscore is spaCy's code for the language. A helper is learned
# from, but gets no pipeline. A treebank may name its own `release`, and `with` another one whose
# training split is added. With `everyday`, our own sentences in assets/everyday are added too.

cs: {treebank: Czech-CAC, licence: CC-BY-SA-4.0, everyday: true}
da: {treebank: Danish-DDT, licence: CC-BY-SA-4.0, everyday: true}
de: {treebank: German-GSD, licence: CC-BY-SA-4.0, everyday: true}
el: {treebank: Greek-GUD, licence: CC-BY-SA-4.0}
en: {treebank: English-EWT, licence: CC-BY-SA-4.0, helper: true, everyday: true}
es: {treebank: Spanish-GSD, licence: CC-BY-SA-4.0, everyday: true}
fa: {treebank: Persian-PerDT, licence: CC-BY-SA-4.0}
fi: {treebank: Finnish-TDT, licence: CC-BY-SA-4.0}
fr: {treebank: French-GSD, licence: CC-BY-SA-4.0, everyday: true}
he: {treebank: Hebrew-IAHLTwiki, licence: CC-BY-SA-4.0}
id: {treebank: Indonesian-GSD, licence: CC-BY-SA-4.0, release: r2.15}
it: {treebank: Italian-MarkIT, licence: CC-BY-4.0, everyday: true}
ja: {treebank: Japanese-GSD, licence: CC-BY-SA-4.0, release: r2.9}
ko: {treebank: Korean-GSD, licence: CC-BY-SA-4.0, release: r2.10}
lt: {treebank: Lithuanian-ALKSNIS, licence: CC-BY-SA-4.0}
lv: {treebank: Latvian-LVTB, licence: CC-BY-SA-4.0, release: r2.5}
nb: {treebank: Norwegian-Bokmaal, licence: CC-BY-SA-4.0, everyday: true}
nl: {treebank: Dutch-Alpino, with: Dutch-LassySmall, licence: CC-BY-SA-4.0, everyday: true}
pt: {treebank: Portuguese-Bosque, licence: CC-BY-SA-4.0, everyday: true}
ro: {treebank: Romanian-RRT, licence: CC-BY-SA-4.0, everyday: true}
ru: {treebank: Russian-GSD, licence: CC-BY-SA-4.0, everyday: true}
sk: {treebank: Slovak-SNK, licence: CC-BY-SA-4.0, everyday: true}
sv: {treebank: Swedish-Talbanken, licence: CC-BY-SA-4.0, everyday: true}
tr: {treebank: Turkish-BOUN, licence: CC-BY-SA-4.0}
tr_kenet: {treebank: Turkish-Kenet, licence: CC-BY-SA-4.0, helper: true}
uk: {treebank: Ukrainian-ParlaMint, licence: CC-BY-SA-4.0, release: r2.15, everyday: true}
vi: {treebank: Vietnamese-VTB, licence: CC-BY-SA-4.0}
zh: {treebank: Chinese-GSDSimp, licence: CC-BY-SA-4.0, release: r2.12}
