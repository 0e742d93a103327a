"""English."""

from .facts import Abbreviations, Facts, FunctionWords

FACTS = Facts(
    abbreviations=Abbreviations(
        titles="""
            Adm Amb Asst Assoc Atty Brig Capt Cdr Cllr Cmdr Col Cpl Det Dr Drs Fr Ft Gen Gov Hon
            Insp Lieut Lt Maj Messrs Mlle Mme Mr Mrs Ms Msgr Mt Mx Pfc Pres Prof Profs Pte Pvt Rep
            Reps Rev Revd Rt Sen Sens Sgt Spc Supt cf e.g i.e v viz vs
        """,
        references="""
            abs app art arts bk ca ch chap chaps cl col cols def ed eq eqn eqns eqs ex exh ext fig
            figs fn fol lem no nos nr op p par para paras pg pl pp prop pt pts ref refs reg regs sch
            sec secs sect ser stat subd subsec suppl tab tbl tel thm tit ver vol vols jan feb mar
            apr jun jul aug sep sept oct nov dec
        """,
        others="""
            acad admin al alt approx appt apt assn ave avg bldg blvd bros cir cit co conf corp cv
            dept depts dist div doz eds encl esp esq est etc excl ff fl gal govt hosp hr hrs hwy
            ibid inc incl inst intl jr lb lbs ln ltd max mfg min mins misc mktg mgmt natl orig oz
            pkg pkwy plc proc qt qty rd resp seq soc sp spp sq sr ssp st subsp supp tbsp trans tsp
            univ var wk wks wt yd yds yr yrs mon tue tues thu thur thurs fri
        """,
    ),
    particles="""
        about across along apart around aside away back by down forward in off on out over round
        through together up
    """,
    chunks_end_at_noun=True,
    words=FunctionWords(
        negations="not n't n’t never neither nor no*",
        negative_pronouns="nobody nothing none",
        only="only just* merely simply",
        conditions="if unless",
        plain_auxiliaries="do have be",
        measures="""
            percent cent point degree dollar euro pound half third quarter factor minute hour day
            week month year inch foot mile metre meter
        """,
        negative_conjunctions="neither nor",
        negative_markers="without",
        additions="& and as* both plus",
        contrasts="but",
        between="among amongst between",
        together="jointly other* respectively together",
        mutual_predicates="""
            agree alike argue collaborate collide combine compare compete connect cooperate differ
            different disagree divorce equal* fight identical link married marry meet merge mix
            negotiate overlap separate share similar split unite
        """,
        attitudes="""
            accuse add* admit agree allege announce argue ask assert assume believe claim conclude
            confirm consider declare demand deny doubt estimate expect explain fear feel hope insist
            intend note* order* plan* pledge predict promise propose recall refuse report* say
            state* suggest suspect* tell think threaten urge vow want* warn wish write
        """,
        implicatives="""
            begin cause* come continue end* force* get go happen* help* keep make* manage proceed
            start* stop* use*
        """,
        hedges="""
            alleged allegedly almost apparently arguably hopefully likely maybe nearly perhaps
            planned possible* possibly potential presumably probably proposed purported purportedly
            reportedly rumored rumoured seemingly supposed supposedly suspected
        """,
        source_markers="according per*",
        factual_markers="""
            after although as* because besides by* despite in* on* once since thereby though upon
            when while whilst with
        """,
        unreal_markers="assuming lest provided providing so* till until whether",
        honorifics="dr dr. messrs messrs. miss* mr mr. mrs mrs. ms ms. mx mx. sir* st st.",
    ),
)
