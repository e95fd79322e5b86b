"""The words of the trade that a log's headings are made of."""

import re
from enum import Enum, auto
from typing import TypeVar

from bot.model.layout import Meaning
from bot.sites.dates import MONTH

Key = TypeVar("Key")


class Event(Enum):
    OTHER = auto()  # One whose dates say nothing of when the thing comes.
    SHIP = auto()
    DELIVER = auto()
    RETURN = auto()
    SUBMIT = auto()
    ORDER = auto()
    RECEIVE = auto()
    SITE = auto()


class Kind(Enum):
    """In rising order of how recent such a word on the delivery is."""

    REQUIRED = auto()
    ORIGINAL = auto()
    PLANNED = auto()
    PROMISED = auto()
    ESTIMATED = auto()
    CONFIRMED = auto()
    EXPECTED = auto()
    FORECAST = auto()
    REVISED = auto()
    ACTUAL = auto()


def any_of(words: str) -> re.Pattern[str]:
    """Alternatives are separated by spaces. `_` stands for a space, and `*` for the rest of a word."""
    pattern = "|".join(words.split()).replace("_", " ").replace("*", "[a-z]*")
    return re.compile(rf"\b(?:{pattern})\b")


def _patterns(words: dict[Key, str]) -> dict[Key, re.Pattern[str]]:
    return {key: any_of(text) for key, text in words.items()}


_REVIEWER = "(arch|architect|engineer|eng|ae|consultant|reviewer|designer|design_team|appr*_auth*)"
EVENTS = _patterns(
    {
        Event.OTHER: "install* erect* invoic* pay* paid deposit quot* rfq rfp tender* bid* enquir* inquir* "
        "warrant* fat test* inspect* commission* customs port follow* chased contacted created logged "
        "entered last_updated? ^updated(_on)?$ ^date_updated modified expir* acknowledge?ment confirmation "
        "fab fabrication production manufactur(e|ing) requisition* distribut* closed montage einbau pose "
        "factur* advance down_?payment measure* dims survey* "
        "(returned|sent|forwarded|back)_to_(sub*|contractor|vendor|supplier)",
        Event.SHIP: "ship* d[ie]spatch* ex_?works? exw ex_factory ex_mill fob etd leaves? "
        "versand* expedition embarque envio",
        Event.DELIVER: "deliver* deliv deld? dely dlvy? dlv arriv* coming landed eta ata [cer]dd "
        "*liefer(ung|termin|datum) *geliefert livraison livre entreg* consegn* lever(ing|datum|ans*) "
        "geleverd llegada",
        Event.RETURN: "return* retd? rtn back respon(se|ded) repl(y|ied) review(ed)? approv(al|ed|e) "
        f"appr app?r?v?d comments? decision sign_off freigabe* retour visa aprobacion from_{_REVIEWER}",
        Event.SUBMIT: "(re_?)?subm(it*|ission) sent applied forwarded fwd transmitted eingereicht soumis* "
        f"to_{_REVIEWER} (due|required|reqd)_from_(sub*|contractor)",
        Event.ORDER: "order(ed)? l?po purchased? released? award(ed)? buyout bought placed? let "
        "*bestell(t|ung|datum) beauftragt commandee? pedido orden ordine encomenda compra bestel(d|datum)",
        Event.RECEIVE: "receiv* receipt rcpt rec rcd recd rcvd recvd grn? mrr mrn came got here "
        "wareneingang reception recu recibido recepcion",
        Event.SITE: "(on|job)?site job dock ros roj ras baustelle chantier obra cantiere bouw(plaats)?",
    }
)
KINDS = _patterns(
    {
        Kind.REQUIRED: "requir* reqd? request* need* ros roj ras rdd deadline must want(s|ed)? no_later "
        "drop_dead benotigt bedarf* wunsch* spatest* requise? besoin souhaitee? limite requerid[ao] "
        "necesari[ao] necesidad necessari[ao] richiesta (be)?nodig* gewenste?",
        Kind.ORIGINAL: "orig* baseline bl initial first previous prev old prior contract(ual|ed)? "
        "ursprunglich*",
        Kind.PLANNED: "plan(ned)? sched* target due by programmed? soll geplant* prevue? previsao "
        "previst[ao] gepland*",
        Kind.PROMISED: "cdd prom promis* commit(ted|ment)? agreed zugesagt* "
        "prometid[ao] comprometid[ao] toegezegd*",
        Kind.ESTIMATED: "est estimated? approx estimee? estimad[ao]",
        Kind.CONFIRMED: "confirmed conf confd acknowledged ackd? booked bestatigt* confirmee? conferma* "
        "confirmad[ao] bevestigd*",
        Kind.EXPECTED: "eta etd edd expect(ed|ing)? exp anticipated projected advised coming "
        "voraussichtlich* verwacht*",
        Kind.FORECAST: "forecast(ed)? fcst fcast prognose",
        Kind.REVISED: "revised rev rvsd current curr? crnt latest new updated now resched* adjusted extended "
        "neue?r? aktuell* revisee? nouvelle revisad[ao] nueva",
        Kind.ACTUAL: "actual act ata ist tatsachlich* reel(le)? real effective effettiva werkelijke? "
        "delivered deld arrived came got geliefert livre entregad[ao] geleverd",
    }
)
FILLER = any_of(
    "dates? dt datum termin fecha data on to at of the for from in a and or per we it is when de du la le d "
    "di del am der auf sur en em op vendors? suppliers? sub subcontractor contractor gc architect arch "
    "engineer eng ae e consultant reviewer client owner materials? mat final issued? dd mm yy yyyy w c "
    "second do wc week wk goods product item yet us they says? saying reported mtg meeting call yn yes as "
    "design_team builder ddp dap project house store hotel resort property premises building facility plant "
    r"be complete field construction subcontract \d+(st|nd|rd|th)?"
)
UNIT = r"(working|work|business|calendar|cal)?_?(days?|weeks?|wks?|months?)"
NUMBER = "(number|no|nr|num|n|numero|id|ref|reference|code)"
_VENDOR = (
    "(vendor|supplier|sub|sub_?contractor|s_?c|(trade|responsible)_contractor|submitted_by|originator|dealer|"
    "seller|merchant|party_name|name_of_party|subbie|supply_chain|who_from|from_whom?|(ordered|purchased|bought)_from|"
    "(supplied|furnished)_by|lieferant|fournisseur|proveedor|fornecedor|fornitore|leverancier)"
)
# The first that fits the whole heading holds. Of two columns with one meaning, the earlier line wins.
TEXTS = [
    (meaning, any_of(f"^({pattern})$"))
    for meaning, pattern in (
        (
            Meaning.TRANSIT,
            rf".{{0,20}}transit.{{0,20}}|(ship*|freight|transport*)_(time|duration|{UNIT}).{{0,12}}",
        ),
        (Meaning.REVIEW_TIME, rf"(.+_)?(review|approval)_(time|period|duration|(in_)?{UNIT}).{{0,20}}"),
        (Meaning.REVIEW_TIME, rf"{UNIT}_(for|to|allowed)(_for)?(_review)?|turn_?around.{{0,20}}"),
        (Meaning.TRANSIT, r"lead.{0,20}_(shipping|freight|transport*)"),
        (Meaning.LEAD_TIME, r"total_lead.{0,30}|lead.{0,20}_total.{0,9}"),
        (
            Meaning.LEAD_TIME,
            r"(current|revised|confirmed|quoted|est*|max*)_lead.{0,30}|lead_(time_)?max.{0,20}",
        ),
        (
            Meaning.LEAD_TIME,
            rf"(.+_)?(lead_?times?|lt|l_t)(_.+)?|(.+_)?lead_(in_)?(period|{UNIT}).{{0,9}}|lead(_in)?(_[wd])?",
        ),
        (Meaning.LEAD_TIME, r"(lieferzeit|lieferfrist|delai|plazo|prazo|tiempo_de|tempi_di|levertijd)(_.+)?"),
        (
            Meaning.LEAD_TIME,
            rf"(delivery|fab*|manufactur*|mfg|production)_((and_)?(ship*|deliver*)_)?(time|period|"
            rf"duration|{UNIT}).{{0,12}}",
        ),
        (Meaning.LEAD_TIME, rf"{UNIT}(_aro|_lead|_out|_to_deliver*)?|how_long|duration.{{0,20}}"),
        (Meaning.ADDRESS, r"(.+_)?(e_?mail|mail|courriel|correo)(_.+)?"),
        (
            Meaning.CONTACT,
            r"(.+_)?(contacts?|contacto|contato|contatto|kontakt|ansprechpartner|rep|poc|attn)(_.+)?",
        ),
        (
            Meaning.BALL_IN_COURT,
            r"(.+_)?ball_in_court.{0,9}|bic|(currently_)?with|action_(by|with)|waiting_on",
        ),
        (Meaning.REVIEWER, r"reviewers?|review(ed)?_by|approvers?|(submitted|sent)_to|reviewing_*"),
        (Meaning.REVIEWER, r"architect(_engineer)?|a_e|consultant|engineer"),
        (Meaning.STATUS, r"(delivery|order|procurement|po|current|material)_status"),
        (Meaning.STATUS, r"(.+_)?(disposition|(review|action|response|approval|status|return)_code|outcome)"),
        (
            Meaning.STATUS,
            r"(.+_)?(status|statut|estado|stato|etat)(_.+)?|stage|(.+_)?stat|state|(review_)?(action|"
            r"response|result)",
        ),
        (Meaning.REFERENCES, rf"(our_)?(l?po|p_o|purch*_(order|doc*)|order|so|sales_order|rfq)(_{NUMBER})?"),
        (
            Meaning.REFERENCES,
            rf"bestell(nummer|_nr|ung)|({NUMBER}_)?(de_)?(commande|pedido|ordine|orden|oc|bc)",
        ),
        (Meaning.NUMBER, rf"(submittal|sub|transmittal|document|doc|log)_{NUMBER}"),
        (Meaning.NUMBER, rf"(item|line|package|pkg|tag|equipment)_{NUMBER}|pos|position|tag|equipment_tag"),
        (
            Meaning.PERFORMER,
            rf"(name_of_(the_)?)?{_VENDOR}(_(or_|and_)?({_VENDOR}|name|company|sub*|manufacturer|mfr|"
            r"contractor)){0,2}",
        ),
        (
            Meaning.PERFORMER,
            r"(manufacturer|mfr|mfg|maker|fabricator|contractor|company|firm|firma)(_(name|vendor|"
            r"supplier))?",
        ),
        (
            Meaning.TITLE,
            r"((item|material|equipment|package|submittal|product|document|doc)_){0,2}(description|desc|"
            r"title|name)",
        ),
        (
            Meaning.TITLE,
            r"description_.+|short_text|bezeichnung|beschreibung|designation|descri(pcion|cao|zione)|"
            r"omschrijving",
        ),
        (
            Meaning.TITLE,
            r"((long_lead|items?|materials?|equipment|package|submittal|product|goods|scope|component|"
            r"work|or|"
            r"works|critical|commodity|element|thing|piece|"
            r"artikel|article|articulo|equipo|equipement|materiel|materiale|description)(_|$))+",
        ),
    )
]
# Turns of phrase whose words, taken one by one, would mislead.
IDIOMS = [
    (any_of(idiom), plainer)
    for plainer, idiom in {
        "logged": "(confirmed|revised|promised|updated)_on$ last_checked "
        "^date_(eta_|delivery_)?(updated|revised)$",
        "submit": f"(review|approval)_(to_{_REVIEWER}|sent|submitted|submission)",
        "contract": "(as_)?per_(po|order|contract) ^po(?=_deliver)",
        "order": "(po|order)_(sent|approved|approval)(_to_*)? released?_(for|to)_(fab|prod|manuf)* "
        "^contract_(date|executed|signed) ^(loi|ntp|auftragsdatum) ^fecha_oc "
        f"^procurement_date order_raised po_raised (l?po|order)_{NUMBER}_(and_)?(date|dt)",
        "planned order": "(to|to_be)_order(ed)? last_order",
        "planned delivery": "to_be_delivered delivery_(and_)?install*",
        "planned submit": "to_be_submitted",
        "planned return": "to_be_returned",
        "estimated delivery": "(quoted|calculated)_delivery",
        "confirmed delivery": "order_confirmation_delivery ^ab_termin",
        "required": "(required|needed)_for_install* install*_need no(t)?_later_than must_have desired nlt "
        "latest_(acceptable|allow*|possible) reqrd rqd",
        "required site": "(on_?)?site_by start_on_site site_start",
        "actual delivery": "^delivery_(received|recd|rcvd|completed?|made) ^received_delivery",
        "previous": "last_weeks?",
        "revised": r"re_?promised? (delayed|slipped|moved)_to ^(update|as_of)((_\d+){2,3}|_\d\d)$",
        "resubmit": "re_?sub",
        "submitted": r"(?<=^\d(st|nd|rd|th)_)sub$",
        "sent": f"(fwd|forwarded|sent|issued)_to_{_REVIEWER}",
        "returned": f"(rcd|recd|rcvd|received)_from_{_REVIEWER}",
        "forecast": "f_cast",
        "receipt": "last_(rec*|rcpt|rcvd|grn?)",
        "promised": "^(vendor|supplier|they)_(date|says?|said)$ guaranteed",
        "": rf"(as_(of|at|on)|updated)(_(\d+|{MONTH}))+ (?<=eta_)(\d+_)?{MONTH}(_\d+){{0,2}}$",
    }.items()
]
REMARKS = any_of("notes? remarks? comments? narrative issues actions bemerkung* observa* commentaires?")
# Each may be the day that it comes, or the day that it is needed or was asked for.
VAGUE = any_of(
    "^(ackd?|acknowledged|booked)(_date)?$ ^(date_)?advised(_date|_on)?$ "
    "^latest_(date_)?(on_)?site ^programmed?(_date)?$ ^(date_)?request(ed)?(_date)?$ data_due"
)
