"""German."""

from .facts import Abbreviations, Facts, FunctionWords, contraction_table

FACTS = Facts(
    abbreviations=Abbreviations(
        titles="""
            Dr Fr Hr Prof St bspw bzgl bzw ca d.h evtl exkl geb ggf inkl sog vgl z z.B zzgl
        """,
        references="abb abs art bd kap nr tab tel",
        others="etc jh mio mrd mwst str u.a usw uvm",
    ),
    contractions=contraction_table("""
        am=an+dem ans=an+das aufs=auf+das beim=bei+dem durchs=durch+das fürs=für+das
        hinterm=hinter+dem hinters=hinter+das im=in+dem ins=in+das überm=über+dem übers=über+das
        ums=um+das unterm=unter+dem unters=unter+das vom=von+dem vorm=vor+dem vors=vor+das
        zum=zu+dem zur=zu+der
    """),
    cites_particle_first=True,
    words=FunctionWords(
        negations="nicht nie",
        negative_pronouns="niemand nichts kein",
        only="nur bloß",
        conditions="wenn falls sofern",
        plain_auxiliaries="haben sein",
        negative_conjunctions="weder",
        negative_markers="ohne",
        additions="sowie sowohl und",
        contrasts="aber sondern",
        between="zwischen",
        together="einander gemeinsam miteinander zusammen",
        mutual_predicates="""
            einigen fusionieren heiraten kooperieren streiten treffen verbinden vergleichen
            verhandeln ähneln
        """,
        attitudes="""
            ankündigen behaupten berichten bestreiten betonen denken erklären erwarten fordern
            glauben hoffen meinen mitteilen planen sagen vermuten versprechen warnen wünschen
        """,
        implicatives="anfangen beginnen fortfahren gelingen schaffen",
        hedges="""
            angeblich anscheinend beinahe geplant mutmaßlich möglicherweise offenbar vermutlich
            vielleicht wahrscheinlich wohl
        """,
        source_markers="laut* zufolge",
        unreal_markers="bis* damit ob*",
        honorifics="frau herr",
    ),
)
