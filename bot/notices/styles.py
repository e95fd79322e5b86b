"""One look for mail and pages. Mail carries it inline, as many clients drop style sheets."""

_WRAP = "overflow-wrap:anywhere;word-break:break-word"
_BUTTON = (
    "display:inline-block;padding:11px 20px;margin:0 8px 8px 0;border-radius:6px;font:inherit;"
    "font-weight:600;text-decoration:none;cursor:pointer"
)
_SCORE = "margin:0 0 4px;padding:2px 0 2px 8px;font-size:15px;line-height:1.3;border-left:4px solid"

LIGHT = {
    "body": "margin:0;padding:0;background:#ffffff;color:#1c2330",
    "sheet": "max-width:640px;margin:0 auto;padding:16px;font-size:16px;line-height:1.45;"
    f"font-family:-apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif;{_WRAP}",
    "heading": "margin:24px 0 8px;font-size:20px;line-height:1.3",
    "minor": "margin:20px 0 6px;font-size:13px;letter-spacing:.04em;text-transform:uppercase;color:#586174",
    "row": "margin:0;padding:8px 0;border-top:1px solid #d5dae3;font-size:15px",
    "late": f"{_SCORE} #c2491d",
    "watch": f"{_SCORE} #d9a013",
    "calm": f"{_SCORE} #3c9a5f",
    "caption": "margin:8px 0 2px;font-size:14px",
    "bar": "border-collapse:collapse;table-layout:fixed;font-size:1px;line-height:1px",
    "legend": "margin:8px 0 12px;font-size:13px;color:#586174",
    "gap": "background:#eef1f5",
    "work": "background:#5b8fd6",
    "critical": "background:#163f7a",
    "slack": "background:#c3d6f0",
    "over": "background:#c2491d",
    "plain": "margin:0 0 12px",
    "strong": "margin:0 0 12px;font-size:18px;line-height:1.35;font-weight:600",
    "muted": "margin:0 0 12px;font-size:14px;color:#586174",
    "bullets": "margin:0 0 12px;padding-left:22px",
    "bullet": "margin:0 0 6px",
    "pairs": "margin:0 0 12px;border-collapse:collapse;font-size:15px",
    "label": "padding:2px 14px 2px 0;color:#586174;vertical-align:top;text-align:left;font-weight:400;"
    "overflow-wrap:normal;word-break:normal",
    "value": "padding:2px 0;vertical-align:top",
    "quote": "margin:0 0 12px;padding:2px 0 2px 12px;border-left:3px solid #c5ccd8",
    "source": "font-size:14px;color:#586174",
    "draft": "margin:0 0 12px;padding:12px;background:#f3f5f8;border-radius:6px;font-size:15px",
    "code": "margin:0 0 8px;font:12px/1.4 Consolas,Menlo,monospace;color:#586174;word-break:break-all",
    "link": "color:#1558b0",
    "card": "margin:0 0 16px;padding:14px 14px 4px;border:1px solid #d5dae3;border-radius:8px",
    "title": "margin:0 0 2px;font-size:18px;line-height:1.3",
    "buttons": "margin:0 0 4px",
    "primary": f"{_BUTTON};background:#1558b0;color:#ffffff;border:1px solid #1558b0",
    "secondary": f"{_BUTTON};background:transparent;color:#1558b0;border:1px solid #8fa3c0",
}

DARK = {
    "body": "background:#15181e;color:#e6e9ef",
    "muted": "color:#a3acbd",
    "minor": "color:#a3acbd",
    "legend": "color:#a3acbd",
    "row": "border-color:#3a4252",
    "gap": "background:#222732",
    "work": "background:#4a7cc4",
    "critical": "background:#b5d0fb",
    "slack": "background:#2f4465",
    "over": "background:#f08a5d",
    "label": "color:#a3acbd",
    "source": "color:#a3acbd",
    "code": "color:#a3acbd",
    "quote": "border-color:#4a5365",
    "draft": "background:#222732",
    "card": "border-color:#3a4252",
    "link": "color:#8ab4f8",
    "primary": "background:#2f6fce;border-color:#2f6fce",
    "secondary": "color:#8ab4f8;border-color:#55648a",
}


def _rules(styles: dict[str, str], weight: str = "") -> str:
    return "".join(f".{name}{{{style.replace(';', f'{weight};')}{weight}}}" for name, style in styles.items())


DARK_SHEET = f"@media (prefers-color-scheme:dark){{{_rules(DARK, ' !important')}}}"
PAGE_SHEET = _rules(LIGHT) + DARK_SHEET
