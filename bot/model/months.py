"""The names of the months, January first."""

# English, German, French, Spanish, Portuguese, Italian and Dutch; in lower case and without accents.
# Each month's first two names are the English ones, short and in full.
MONTH_NAMES = tuple(
    tuple(names.split())
    for names in (
        "jan january januar janv janvier ene enero janeiro gen gennaio januari",
        "feb february februar fev fevr fevrier febrero fevereiro febbraio februari",
        "mar march marz mrz mars marzo marco mrt maart",
        "apr april avr avril abr abril aprile",
        "may may mai mayo maio mag maggio mei",
        "jun june juni juin junio junho giu giugno",
        "jul july juli juil juillet julio julho lug luglio",
        "aug august aout ago agosto augustus",
        "sep september sept septembre septiembre set setembro settembre",
        "oct october okt oktober octobre octubre out outubro ott ottobre",
        "nov november novembre noviembre novembro",
        "dec december dez dezember decembre dic diciembre dezembro dicembre",
    )
)
SHORT_MONTHS = tuple(names[0] for names in MONTH_NAMES)
FULL_MONTHS = tuple(names[1] for names in MONTH_NAMES)
