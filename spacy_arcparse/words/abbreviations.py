"""Words that keep their full stop."""

from collections.abc import Iterable

# The kinds, by what follows the word.
TITLE = "title"  # a name or an example: never the end of a sentence
REFERENCE = "reference"  # a number; without one it may be an ordinary word, as "art" is
ANY = "any"  # anything, also the end of a sentence

# They add to those of spaCy's tokenizers, which have no kinds.
_BY_LANGUAGE = {
    "en": {
        TITLE: """
            Adm Amb Asst Assoc Atty Brig Capt Cdr Cllr Cmdr Col Cpl Det Dr Drs Fr Ft Gen Gov Hon
            Insp Lieut Lt Maj Messrs Mlle Mme Mr Mrs Ms Msgr Mt Mx Pfc Pres Prof Profs Pte Pvt Rep
            Reps Rev Revd Rt Sen Sens Sgt Spc Supt cf e.g i.e v viz vs
        """,
        REFERENCE: """
            abs app art arts bk ca ch chap chaps cl col cols def ed eq eqn eqns eqs ex exh ext fig
            figs fn fol lem no nos nr op p par para paras pg pl pp prop pt pts ref refs reg regs
            sch sec secs sect ser stat subd subsec suppl tab tbl tel thm tit ver vol vols
            jan feb mar apr jun jul aug sep sept oct nov dec
        """,
        ANY: """
            acad admin al alt approx appt apt assn ave avg bldg blvd bros cir cit co conf corp cv
            dept depts dist div doz eds encl esp esq est etc excl ff fl gal govt hosp hr hrs hwy
            ibid inc incl inst intl jr lb lbs ln ltd max mfg min mins misc mktg mgmt natl orig oz
            pkg pkwy plc proc qt qty rd resp seq soc sp spp sq sr ssp st subsp supp tbsp trans tsp
            univ var wk wks wt yd yds yr yrs mon tue tues thu thur thurs fri
        """,
    },
    "da": {TITLE: "Dr Hr Prof bl.a ca dvs f.eks fx hhv iflg inkl jf kl nr pga skt"},
    "de": {
        TITLE: "Dr Fr Hr Prof St bspw bzgl bzw ca d.h evtl exkl geb ggf inkl sog vgl z z.B zzgl",
        REFERENCE: "abb abs art bd kap nr tab tel",
        ANY: "etc jh mio mrd mwst str u.a usw uvm",
    },
    "el": {TITLE: "Αγ Δρ βλ δηλ κ π.χ σελ", ANY: "κ.ά κ.λπ κλπ κτλ μ.χ π.μ μ.μ"},
    "es": {
        TITLE: "Av Avda Dr Dra Dña EE Ing Lic Prof Sr Sra Sres Srta Sta aprox p.ej",
        REFERENCE: "art cap fig núm p pág págs tel vol",
        ANY: "UU EE.UU a.C d.C ej etc ud uds",
    },
    "fi": {TITLE: "esim ks ml mm ns prof ts vrt", ANY: "jne tms ym yms"},
    "fr": {
        TITLE: "Dr MM Mgr Mlle Mme Pr St Ste apr av cf env",
        REFERENCE: "art chap fig p pp tél vol",
        ANY: "etc",
    },
    "it": {
        TITLE: "Avv Dott Dr Ing Prof Sig Sigg avv cfr dott ing on prof sig",
        REFERENCE: "art cap fig n p pag tel vol",
        ANY: "a.C d.C ecc es",
    },
    "nb": {TITLE: "Dr Prof bl.a ca dvs f.eks hhv iflg inkl jf kl nr pga", ANY: "m.m osv"},
    "nl": {TITLE: "Dhr Dr Mevr Mr Prof bijv bv ca d.w.z dhr dr drs ir mevr mr o.a prof St"},
    "pt": {
        TITLE: "Av Dr Dra Eng Exma Exmo Prof Sr Sra Srta Sta aprox",
        REFERENCE: "art cap fig p pág tel vol",
        ANY: "a.C d.C etc",
    },
    "ro": {TITLE: "Dl Dna Dr Prof Sf Str dl dna dr prof str", REFERENCE: "alin art fig nr pag"},
    "sv": {TITLE: "Dr Prof bl.a d.v.s dvs fr.o.m inkl kl p.g.a resp s.k t.ex t.o.m"},
}


def abbreviations(language: str, special_cases: Iterable[str]) -> dict[str, str]:
    """The kind of each, without its final stop. Only titles keep their capitals."""
    stems = (text[:-1] for text in special_cases if text.endswith(".") and text[:1].isalpha())
    # spaCy's lists have states and the like that are ordinary words in lower case, as "Miss." is.
    kinds = {stem: ANY for stem in stems if len(stem) > 1}
    for kind, words in _BY_LANGUAGE.get(language, {}).items():
        kinds |= dict.fromkeys(words.split(), kind)
    return kinds


def kind_of(stem: str, kinds: dict[str, str]) -> str:
    """Of the word before a full stop, or "" if it is no known abbreviation."""
    if stem.isupper() and len(stem) == 1:  # an initial, unlike "v." and "p."
        return ""
    if stem.isupper() and kinds.get(stem.capitalize()) == TITLE and len(stem) > 2:
        return ANY
    return kinds.get(stem) or kinds.get(stem.lower(), "")
