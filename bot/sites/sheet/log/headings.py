"""What a log's heading means, from its words.

No two logs name their columns alike, but a date's heading is nearly always an event (order, delivery) and
perhaps a kind of date (required, revised, actual). A heading with other words in it is taken only as a guess.
"""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple, TypeVar

from bot.model.layout import Meaning
from bot.sites.text import unaccented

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


def _pattern(words: str) -> re.Pattern[str]:
    """Alternatives are separated by spaces. `_` stands for a space, and `*` for the rest of a word."""
    pattern = "|".join(words.split()).replace("_", " ").replace("*", "[a-z]*")
    return re.compile(rf"\b(?:{pattern})\b")


def _patterns(words: dict[Key, str]) -> dict[Key, re.Pattern[str]]:
    return {key: _pattern(text) for key, text in words.items()}


_REVIEWER = "(arch|architect|engineer|eng|ae|consultant|reviewer|designer)"
_EVENTS = _patterns(
    {
        Event.OTHER: "install* erect* invoic* pay* paid deposit quot* rfq rfp tender* bid* enquir* inquir* "
        "warrant* fat test* inspect* commission* customs port follow* chased contacted created logged "
        "entered last_updated? ^updated(_on)?$ ^date_updated modified expir* acknowledge?ment confirmation "
        "fab fabrication production manufactur(e|ing) requisition* distribut* closed montage einbau pose "
        "factur* (returned|sent|forwarded|back)_to_(sub*|contractor|vendor|supplier)",
        Event.SHIP: "ship* d[ie]spatch* ex_?works? exw ex_factory etd versand* expedition embarque envio",
        Event.DELIVER: "deliver* deliv del dlvy arriv* eta ata [cer]dd *liefer(ung|termin|datum) *geliefert "
        "livraison livre entreg* consegn* lever(ing|datum|ans*) geleverd llegada",
        Event.RETURN: "return* retd? rtn back respon(se|ded) repl(y|ied) review(ed)? approv(al|ed|e) "
        f"appr appd comments? decision sign_off freigabe* retour visa aprobacion from_{_REVIEWER}",
        Event.SUBMIT: "(re_?)?subm(it*|ission) sent applied forwarded transmitted eingereicht soumis* "
        f"to_{_REVIEWER} (due|required|reqd)_from_(sub*|contractor)",
        Event.ORDER: "order(ed)? po purchased? released? award(ed)? buyout placed *bestell(t|ung|datum) "
        "beauftragt commandee? pedido orden ordine encomenda compra bestel(d|datum)",
        Event.RECEIVE: "receiv* receipt rcpt recd rcvd recvd grn wareneingang reception recu "
        "recibido recepcion",
        Event.SITE: "(on|job)?site job dock ros roj ras baustelle chantier obra cantiere bouw(plaats)?",
    }
)
_KINDS = _patterns(
    {
        Kind.REQUIRED: "requir* reqd? request* need* ros roj ras rdd deadline must wanted no_later drop_dead "
        "benotigt bedarf* wunsch* spatest* requise? besoin souhaitee? limite requerid[ao] necesari[ao] "
        "necesidad necessari[ao] richiesta (be)?nodig* gewenste?",
        Kind.ORIGINAL: "orig* baseline initial first previous prev old prior contract(ual|ed)? ursprunglich*",
        Kind.PLANNED: "plan(ned)? sched* target due by programmed? soll geplant* prevue? previsao "
        "previst[ao] gepland*",
        Kind.PROMISED: "cdd prom promis* commit(ted|ment)? agreed zugesagt* "
        "prometid[ao] comprometid[ao] toegezegd*",
        Kind.ESTIMATED: "est estimated? approx estimee? estimad[ao]",
        Kind.CONFIRMED: "confirmed conf acknowledged bestatigt* confirmee? conferma* "
        "confirmad[ao] bevestigd*",
        Kind.EXPECTED: "eta etd edd expected exp anticipated projected voraussichtlich* verwacht*",
        Kind.FORECAST: "forecast(ed)? fcst fcast prognose",
        Kind.REVISED: "revised rev current latest new updated now rescheduled adjusted neue?r? aktuell* "
        "revisee? nouvelle revisad[ao] nueva",
        Kind.ACTUAL: "actual act ata ist tatsachlich* reel(le)? real effective effettiva werkelijke? "
        "delivered arrived geliefert livre entregad[ao] geleverd",
    }
)
_FILLER = _pattern(
    "dates? dt datum termin fecha data on to at of the for from in a and or per we it is when de du la le d "
    "di del am der auf sur en em op vendors? suppliers? sub subcontractor contractor gc architect arch "
    "engineer eng ae e consultant reviewer client owner materials? mat final issued? dd mm yy yyyy w c "
    r"second do wc week goods be complete field construction subcontract \d+(st|nd|rd|th)?"
)
_UNIT = r"(working|work|business|calendar|cal)?_?(days?|weeks?|wks?|months?)"
_NUMBER = "(number|no|nr|num|n|numero|id|ref|reference|code)"
# The first that fits the whole heading holds. Of two columns with one meaning, the earlier line wins.
_TEXTS = [
    (meaning, _pattern(f"^({pattern})$"))
    for meaning, pattern in (
        (Meaning.TRANSIT, rf".{{0,20}}transit.{{0,20}}|(shipping|freight)_(time|duration|{_UNIT}).{{0,12}}"),
        (Meaning.REVIEW_TIME, rf"(.+_)?(review|approval)_(time|period|duration|(in_)?{_UNIT}).{{0,20}}"),
        (Meaning.REVIEW_TIME, rf"{_UNIT}_(for|to|allowed)(_for)?(_review)?|turn_?around.{{0,20}}"),
        (
            Meaning.LEAD_TIME,
            r"(total|current|revised|confirmed|quoted|est*|max*)_lead.{0,30}|lead_(time_)?max.{0,20}",
        ),
        (
            Meaning.LEAD_TIME,
            rf"(.+_)?(lead_?times?|lt|l_t)(_.+)?|(.+_)?lead_(in_)?(period|{_UNIT}).{{0,9}}|lead_in",
        ),
        (Meaning.LEAD_TIME, r"(lieferzeit|lieferfrist|delai|plazo|prazo|tiempo_de|tempi_di|levertijd)(_.+)?"),
        (
            Meaning.LEAD_TIME,
            rf"(delivery|fab*|manufactur*|production)_(time|period|duration|{_UNIT}).{{0,12}}",
        ),
        (Meaning.LEAD_TIME, rf"{_UNIT}(_aro|_lead)?|duration.{{0,20}}"),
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
            r"(.+_)?(status|statut|estado|stato|etat)(_.+)?|stage|(review_)?(action|response|result)",
        ),
        (Meaning.REFERENCES, rf"(our_)?(po|p_o|purch*_(order|doc*)|order|so|sales_order|rfq)(_{_NUMBER})?"),
        (
            Meaning.REFERENCES,
            rf"bestell(nummer|_nr|ung)|({_NUMBER}_)?(de_)?(commande|pedido|ordine|orden|oc|bc)",
        ),
        (Meaning.NUMBER, rf"(submittal|sub|transmittal|document|doc|log)_{_NUMBER}"),
        (Meaning.NUMBER, rf"(item|line|package|pkg|tag|equipment)_{_NUMBER}|pos|position|tag|equipment_tag"),
        (
            Meaning.PERFORMER,
            r"(vendor|supplier|sub|sub_?contractor|trade_contractor|responsible_contractor|submitted_by|"
            r"originator|dealer|seller|"
            r"(ordered|purchased)_from|supplied_by|lieferant|fournisseur|proveedor|fornecedor|fornitore|"
            r"leverancier)(_(name|company|vendor|supplier|sub*|manufacturer|mfr|contractor))?",
        ),
        (
            Meaning.PERFORMER,
            r"(manufacturer|mfr|mfg|fabricator|contractor|company|firm|firma)(_(name|vendor|supplier))?",
        ),
        (
            Meaning.TITLE,
            r"((item|material|equipment|package|submittal|product|document|doc)_){0,2}(description|desc|title|name)",
        ),
        (
            Meaning.TITLE,
            r"description_.+|bezeichnung|beschreibung|designation|descri(pcion|cao|zione)|omschrijving",
        ),
        (
            Meaning.TITLE,
            r"((long_lead|items?|materials?|equipment|package|submittal|product|goods|scope|component|work|or|"
            r"artikel|article|articulo|equipo|equipement|materiel|materiale|description)(_|$))+",
        ),
    )
]
# Turns of phrase whose words, taken one by one, would mislead.
_IDIOMS = [
    (_pattern(idiom), plainer)
    for plainer, idiom in {
        "logged": "(confirmed|revised|promised|updated)_on$ last_checked "
        "^date_(eta_|delivery_)?(updated|revised)$",
        "order": "(po|order)_(sent|approved|approval)(_to_*)? released?_(for|to)_(fab|prod|manuf)* "
        "^contract_(date|executed|signed) ^(loi|ntp|auftragsdatum) ^fecha_oc "
        "^procurement_date order_raised po_raised",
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
        "forecast": "f_cast",
        "promised": "^(vendor|supplier|they)_(date|says?|said)$ guaranteed",
        "": r"(as_of|updated)(_\d+)+",
    }.items()
]
# Each may be the day that it comes, or the day that it is needed or was asked for.
_VAGUE = _pattern("^latest_(on_)?site ^programmed?(_date)?$ ^(date_)?request(ed)?(_date)?$ data_due")
_PREFIXES = re.compile(r"\b(wunsch|soll|ist|plan|bedarfs)(?=termin|datum|liefer)")
_INITIALS = re.compile(r"\b(?:\w[./]){1,3}\w\b")  # P.O., R.O.S.
_LONGEST_HEADING = 90


class Guess(NamedTuple):
    meaning: Meaning | None  # None: a date of some other event.
    rank: int = 0  # Of two columns with one meaning, the higher is read first.
    is_sure: bool = True
    event: Event | None = None


@lru_cache(4096)
def words_of(heading: str) -> str:
    text = _INITIALS.sub(lambda initials: re.sub(r"\W", "", initials[0]), heading[:_LONGEST_HEADING])
    text = unaccented(re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", text)).casefold()
    text = re.sub(r"['’](?=[ds]\b)", "", text.replace("#", " number "))
    return " ".join(re.findall(r"[^\W_]+", _PREFIXES.sub(r"\1 ", text)))


@lru_cache(4096)
def as_text(heading: str) -> Guess | None:
    """What it means over anything but dates."""
    for words in (words_of(heading), words_of(re.sub(r"[(\[].*?[)\]]", "", heading))):
        for rank, (meaning, pattern) in enumerate(_TEXTS):
            if pattern.match(words):
                return Guess(meaning, -rank)
    return None


@lru_cache(4096)
def as_date(heading: str) -> Guess | None:
    """What it means over dates."""
    words = words_of(heading)
    for idiom, plainer in _IDIOMS:
        words = idiom.sub(plainer, words)
    event = next((event for event, pattern in _EVENTS.items() if pattern.search(words)), None)
    kinds = {kind for kind, pattern in _KINDS.items() if pattern.search(words)}
    is_known = not _unknown_words(words)
    is_sure = is_known and not _VAGUE.search(words)
    if event is Event.OTHER:
        return Guess(None, event=event)
    if not is_known and Kind.REQUIRED not in kinds and (not event or (event is Event.SITE and not kinds)):
        return None
    if not event and not kinds:
        return None
    if (event is Event.ORDER and kinds & {Kind.PROMISED, Kind.CONFIRMED}) or "po due" in words:
        event = Event.DELIVER  # The order's own date for it; or, if "confirmed", perhaps the day that it was.
        is_sure = Kind.CONFIRMED not in kinds
    if not kinds and re.fullmatch("(date of )?review( date)?", words):
        return Guess(Meaning.DUE_BACK, is_sure=False)
    rank = max((kind.value for kind in kinds), default=Kind.PLANNED.value)
    if Kind.ORIGINAL in kinds:
        rank = Kind.ORIGINAL.value
    return Guess(_date_meaning(event, kinds, words), rank, is_sure, event)


def _unknown_words(words: str) -> bool:
    known = [False] * len(words)
    for pattern in (*_EVENTS.values(), *_KINDS.values(), _FILLER):
        for match in pattern.finditer(words):
            known[match.start() : match.end()] = [True] * len(match[0])
    return any(not is_known and char != " " for char, is_known in zip(words, known, strict=True))


def _date_meaning(event: Event | None, kinds: set[Kind], words: str) -> Meaning | None:
    is_to_come = Kind.ACTUAL not in kinds and bool(kinds - {Kind.ORIGINAL})
    is_required = Kind.REQUIRED in kinds
    match event:
        case Event.ORDER:
            return Meaning.ORDER_BY if is_to_come else Meaning.ORDERED
        case Event.SUBMIT:
            return Meaning.SUBMIT_BY if is_to_come and "submitted" not in words else Meaning.SUBMITTED
        case Event.RETURN if re.search(r"\b(submitted|sent|issued) (for|to)\b", words):
            return Meaning.SUBMITTED
        case Event.RETURN if is_required:
            return Meaning.APPROVE_BY if "appr" in words or "need" in words else Meaning.DUE_BACK
        case Event.RETURN:
            return Meaning.DUE_BACK if is_to_come else Meaning.RETURNED
        case Event.SHIP:
            return None if is_required else Meaning.SHIPPED
    if is_required:
        return Meaning.DEADLINE
    if Kind.ACTUAL in kinds and kinds & {Kind.EXPECTED, Kind.FORECAST, Kind.ESTIMATED, Kind.PLANNED}:
        return Meaning.FORECAST  # "Forecast / Actual": only the status can say that it has come.
    if Kind.ACTUAL in kinds or (event is Event.RECEIVE and not kinds):
        return Meaning.ACTUAL_FINISH
    is_forecast = kinds & {Kind.EXPECTED, Kind.FORECAST, Kind.REVISED} and Kind.ORIGINAL not in kinds
    return Meaning.FORECAST if is_forecast else Meaning.PROMISED


def needs_group(heading: str, group: str = "") -> bool:
    """Whether it says too little without the heading above it, as `Planned` or `(weeks)` does."""
    if re.fullmatch(
        rf"{_NUMBER}|name|start|finish|end|complete|dates?|{_UNIT.replace('_', ' ')}|",
        words := words_of(heading),
    ):
        return True
    own, above = as_date(heading), as_date(group)
    if not own or not own.event:
        return bool(own)
    has_kind = any(pattern.search(words) for pattern in _KINDS.values())
    return bool(above and not has_kind and (not above.event or own.event in (Event.RECEIVE, Event.SITE)))
