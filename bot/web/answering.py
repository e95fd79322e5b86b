"""The page on which a party answers a chase. Its link is all that it needs: no account, and no cookie."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from bot.model.errors import UserError
from bot.model.pages import answer_page
from bot.web.visits import Visit
from bot.workflow.pages.party_answers import LONGEST_NOTE, Choice, Closed, Form, Wish, answer, question_for

PATH = answer_page("{token}")
MAX_FIELDS = 5000
_CHOICES = {
    Choice.ON_TRACK: "On track",
    Choice.NEW_DATE: "A new date",
    Choice.WAITING: "Waiting on you",
    Choice.PROBLEM: "A problem",
    Choice.DONE: "Done",
}
_WISHES = {Wish.SOMEONE_ELSE: "Write to someone else", Wish.STOP: "Stop writing to me"}
_CLOSED = {
    Closed.DEAD_LINK: (404, "This link does not work", "It has expired, or it was cut short."),
    Closed.TOO_MANY: (429, "That is enough answers for today", "This one was not sent."),
}


async def respond(request: Request) -> Response:
    visit = Visit(request)
    if not visit.is_post:
        return await run_in_threadpool(_page, visit)
    async with request.form(max_files=0, max_fields=MAX_FIELDS) as visit.form:
        return await run_in_threadpool(_page, visit)


def _page(visit: Visit) -> Response:
    token = visit.request.path_params["token"]
    question = question_for(visit.app, token)
    if question is None:
        return _closed(visit, Closed.DEAD_LINK)
    items = [(visit.field(f"item{n}"), visit.field(f"date{n}")) for n in range(len(question.labels))]
    form = Form(items, visit.field("note"), visit.field("wish"), visit.field("address"))
    sent, problem = "", ""
    if visit.is_post:
        try:
            outcome = answer(visit.app, token, form)
        except UserError as error:
            problem = str(error)
        else:
            if isinstance(outcome, Closed):
                return _closed(visit, outcome)
            sent = outcome
            visit.wake()
    return visit.render(
        "answer.html",
        "Thank you" if sent else "Where does this stand?" if len(items) == 1 else "Where do these stand?",
        status=422 if problem else 200,
        outsider=True,
        question=question,
        form=form,
        sent=sent,
        problem=problem,
        choices=_CHOICES,
        wishes=_WISHES,
        longest_note=LONGEST_NOTE,
    )


def _closed(visit: Visit, why: Closed) -> Response:
    status, title, text = _CLOSED[why]
    text += " Please reply to the mail instead, which is just as good."
    return visit.render("message.html", title, status=status, outsider=True, text=text)
